"""When two spellings are the same word."""

import re
import unicodedata

_CYRILLIC_HOMOGLYPHS = "авекмнорстух"
_LATIN_HOMOGLYPHS = "abekmhopctyx"
_TO_LATIN = str.maketrans(_CYRILLIC_HOMOGLYPHS, _LATIN_HOMOGLYPHS)
_TO_CYRILLIC = str.maketrans(_LATIN_HOMOGLYPHS, _CYRILLIC_HOMOGLYPHS)

# Soft hyphens, stress marks, zero-width and direction characters.
_INVISIBLE = re.compile("[\u00ad\u0301\u200b-\u200f\u2060\ufeff]")
_SCRIPTS_MEET = re.compile("[a-z][а-я]|[а-я][a-z]")
_WORD = re.compile("[a-zа-я]+")
# A Cyrillic "с" that belongs to C++, C# or 1C.
_ES_IN_A_NAME = re.compile(r"с(?:(?<!\wс)(?=\+\+|#)|(?<=\b1с)\b)")
_INNER_DASH = re.compile(r"(?<=\w)[-‐–—](?=\w)")


def normalise(text: str) -> str:
    """Erase the differences that a reader cannot see or does not mean: case, ё, look-alikes.

    A look-alike letter changes only where its neighbours show that it is in the wrong script.
    """
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).casefold().replace("ё", "е")
    if _SCRIPTS_MEET.search(text):
        text = _WORD.sub(_in_one_script, text)
    return _ES_IN_A_NAME.sub("c", text)


def phrase_key(text: str) -> str:
    """The identity of a phrase: two phrases with one key are the same interest."""
    return " ".join(_INNER_DASH.sub(" ", normalise(text)).split())


def _in_one_script(match: re.Match[str]) -> str:
    word = match[0]
    if not _SCRIPTS_MEET.search(word):
        return word
    spellings = [word.translate(_TO_LATIN), word.translate(_TO_CYRILLIC)]
    return min(
        (spelling for spelling in spellings if not _SCRIPTS_MEET.search(spelling)),
        key=lambda spelling: sum(a != b for a, b in zip(word, spelling, strict=True)),
        default=word,
    )
