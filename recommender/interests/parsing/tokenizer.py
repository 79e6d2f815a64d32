"""Cut a typed message into lines, sentences and items, whatever marks its author used."""

import re
import unicodedata

from recommender.interests.parsing import lexicon
from recommender.interests.parsing.morphology import PAIRED_ADJECTIVES

MINUS = "-"
"""Opens an item that was marked as unwanted."""

# Inside brackets, quotes and set phrases, separators are swapped for private-use characters.
_SEPARATORS = " ,;:.!?/|()"
_STAND_INS = "".join(chr(0xE000 + index) for index in range(len(_SEPARATORS)))
_SHIELD = str.maketrans(_SEPARATORS, _STAND_INS)
_UNSHIELD = str.maketrans(_STAND_INS, _SEPARATORS)

_ADDRESS = re.compile(
    r"(?i:\b(?:https?|tg|ftp)://|\bwww\.)\S*|(?<![\w.+-])[\w.+-]*@\w[\w.]*"
    r"|(?<![\w.-])[\w.-]+\.(?:(?:com|org|ru|рф)\b(?:/\S*)?|(?:me|io|net|dev)/\S*)|^/[a-z]\w*"
)
_PICTURES = "\u2190-\u21ff\u2300-\u2bff\u3030\u203c\u2049\U0001f000-\U0001faff"
_EMOJI = re.compile(rf"[\d#*]\u20e3|[{_PICTURES}]|(?<!\S)(?:[:;=]-?[()DPp3]+|<3|\^_*\^)(?!\w)")
_CROSS = "[❌❎✖✗✘🚫⛔👎➖]"
_ENDS_IN_VERDICT = re.compile(rf"\w.*(?:{_CROSS}|[✅✔👍])\W*$")
_NUMBER = re.compile(r"(?<![^\s,;:])\(?(\d{1,3}|[a-eа-д](?=\)))(?:\.?\)|\.(?!\d))")
_DASH = "[-−–—]"
_BULLET = re.compile(rf"^{_DASH}+ ")
_HASHTAGS = re.compile(r"(?<![\w+])(?:#\w+)+")
_BRACKETS = re.compile(r" ?[(\[]((?:[^()\[\]]|\([^()]*\))*)[)\]]")
_SMILE = re.compile(r"[()]+")  # A bracket with no partner.
_QUOTED = re.compile(r"«[^«»]*»|[“„][^“”„]*[”“]|\"[^\"]*\"")
_UNBREAKABLE = re.compile(
    r"\d,\d(?!\w*[^\W\d])|\b(?:[A-ZА-Я]\.){2,}|\b(?i:st|dr|mr|vs|англ|иностр|гос|мед|комп|худ)\. "
)
_SENTENCE_END = re.compile(r"[.!?…]+(?: |$)|(?<=[а-яё]{2})[.!?](?=[а-яёА-ЯЁ]{2})")
_ITEM_END = re.compile(
    r"[,;|•·‣⁃，、]|\.{2,}|…|:(?= |$)|(?<=[^\W\d]{4}):(?!:)| [/\\]|[/\\] | [+*]+(?= |\w)"
    rf"| {_DASH}+ | (?={_DASH}[^\W\d])"
)
# Between whole words a slash lists; between abbreviations, as in CI/CD, it joins.
_TIGHT_LIST = re.compile(r"(?<=[^\W\d]{4})[/+](?=[^\W\d]{4})")
_DASH_BEFORE_VERDICT = re.compile(rf"(?: {_DASH}|:) (?=(?:нет|да|не \w+|no|yes)(?:[,;.!]|$))")
_QUOTES = "\"'«»“”„‘’`"


def lines(text: str) -> list[str]:
    """The message's lines, with every list marker turned into a comma or a leading minus."""
    typed = [_visible(line) for line in text.splitlines()]
    listed = [line for line in typed if line and not line.endswith(":")]
    all_dashed = len(listed) > 1 and all(re.match(_DASH, line) for line in listed)
    signed = any(line.startswith("+") for line in listed)
    return [_shield(_unmark(line, all_dashed=all_dashed, signed=signed)) for line in typed]


def sentences(line: str) -> list[list[str]]:
    """The items of each sentence."""
    line = _TIGHT_LIST.sub(" or ", _DASH_BEFORE_VERDICT.sub(" ", line))
    if ":" not in line and not lexicon.REFUSAL.match(line):
        line = line.replace(";", ". ")  # A refusal in mid-list stops at a semicolon.
    return [
        [item.strip() for item in _ITEM_END.split(sentence) if item.strip()]
        for sentence in _SENTENCE_END.split(line)
    ]


def as_typed(phrase: str) -> str:
    """The phrase with its own punctuation back, and without what was stray around it."""
    phrase = phrase.translate(_UNSHIELD).strip(" ,;:!?*_~=/\\|-−–—").lstrip("+#> ")
    if phrase.startswith("(") and phrase.find(")") == len(phrase) - 1:
        phrase = phrase[1:-1]
    if not set(phrase[1:-1]) & set(_QUOTES):
        phrase = phrase.strip(_QUOTES)
    return " ".join(phrase.split()) if any(map(str.isalnum, phrase)) else ""


def _visible(line: str) -> str:
    kept = (
        character
        for character in unicodedata.normalize("NFC", line)
        if character.isspace() or unicodedata.category(character) not in {"Cc", "Cf", "Co", "Cs"}
    )
    return " ".join(re.sub("[\ufe0e\ufe0f]", "", "".join(kept)).split())


def _unmark(line: str, *, all_dashed: bool, signed: bool) -> str:
    line = _ADDRESS.sub(",", line)
    if all_dashed:
        line = re.sub(f"^{_DASH}+", "", line)
    if _BULLET.match(line) and not signed:
        line = _BULLET.sub("", line)
    else:
        line = re.sub(f"(^|[,;] ?){_DASH} ?", rf"\1{MINUS}", line)
    line = re.sub(_CROSS, " no," if _ENDS_IN_VERDICT.match(line) else f",{MINUS}", line)
    line = _EMOJI.sub(",", line).replace(f",{MINUS} ", f",{MINUS}")
    line = _HASHTAGS.sub(lambda tags: tags[0].replace("_", " ").replace("#", ",") + ",", line)
    line = lexicon.ET_CETERA.sub(",", _unnumber(line))
    line = lexicon.BUT_MEANING_EXCEPT.sub(r"\1 except ", lexicon.NOT_ONLY.sub("", line))
    line = lexicon.ALL_THAT.sub(r"\1 ", lexicon.NO_PREFERENCE.sub("anything", line))
    line = re.sub(r"(?i)^(?:no|не)[,.!]", "", lexicon.DOES_NOT_KNOW.sub(",", line))
    return " ".join(line.split())


def _unnumber(line: str) -> str:
    # Numbers are markers only in a line that opens with one: "Формула 1. Теннис" keeps its 1.
    first = _NUMBER.search(line)
    if first is None or not re.fullmatch(r"|.*: ?", line[: first.start()]):
        return line
    expected = first[1]

    def drop_if_next(marker: re.Match[str]) -> str:
        nonlocal expected
        if marker[1] != expected:
            return marker[0]
        expected = str(int(expected) + 1) if expected.isdigit() else chr(ord(expected) + 1)
        return ";"

    return _NUMBER.sub(drop_if_next, line)


def _shield(line: str) -> str:
    for pattern in (_QUOTED, lexicon.SET_PHRASE, PAIRED_ADJECTIVES, _UNBREAKABLE):
        line = pattern.sub(lambda span: span[0].translate(_SHIELD), line)
    return _SMILE.sub(",", _BRACKETS.sub(_shield_brackets, line))


def _shield_brackets(brackets: re.Match[str]) -> str:
    """A bracket qualifies the phrase before it, but a refusal in it is let out to be read."""
    inside = brackets[1]
    refusal = lexicon.REFUSAL.search(inside)
    if refusal is None:
        return brackets[0].translate(_SHIELD)
    qualifier = inside[: refusal.start()].strip(" ,;")
    kept = f" ({qualifier})".translate(_SHIELD) if qualifier else ""
    return f"{kept}, {inside[refusal.start() :]}. "
