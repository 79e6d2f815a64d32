"""Posts that say they are advertisements.

A mark is known by its form and place, not by its words, so news about advertising is spared.
"""

import re

from winnow.domain.phrases import normalise

_LABEL = (
    "на правах рекламы|(?:рекламный|партнерский|спонсорский) (?:пост|материал)"
    "|(?:sponsored|paid|partner) (?:post|content)|paid partnership|sponsored|advertorial"
)
_HASHTAG = (
    "#(?:реклама|на_?правах_?рекламы|партнерский_?(?:пост|материал)"
    r"|ad|advert|advertisement|sponsored|paidpartnership)(?![\w-])"
)
_ADVERT_SENTENCE = r"(?:^|[.!?|*(] ?)реклама"

# The token that Russian law puts on every advertisement. Unlike a word or a name, it has a digit
# or changes case again and again.
_ERID = re.compile(
    r"(?:\b|(?<=%3F)|(?<=%26))(?i:erid|ерид)"
    r"(?:=|%3D|[\s:\-–—]{1,4}(?=[A-Za-z]{0,30}\d|(?:[A-Z]*[a-z]+[A-Z]){2}))[A-Za-z\d]{8}"
)
_ANYWHERE = re.compile(
    # A hashtag within a sentence is being talked about.
    rf"(?:^|[.!?:|] ){_HASHTAG}|[ (]{_HASHTAG}(?![ ,]+\w)"
    rf"|{_ADVERT_SENTENCE} ?[.,:|]\s?.{{0,120}}?\b(?:инн|огрн|огрнип)\W{{0,3}}\d{{10}}"
    rf"|{_ADVERT_SENTENCE}[.,|]\s?(?:рекламодатель\b|(?:ооо|п?ао|ип|ано) )",
    re.MULTILINE,
)
# Bare "Реклама" needs brackets, as it also names a subject: "Реклама: итоги года".
_OPENING = re.compile(
    rf"\W{{0,3}}(?:{_LABEL}) ?(?:[:|.\])]|[-–—] |$)|[\[(](?:реклама|advertisement|sponsor|ad)[\])]"
)
_CLOSING = re.compile(
    rf"(?:^\W{{0,3}}|[.!?|–—] |[\[(])(?:{_LABEL})[.\])]?$|[\[(]реклама[\])]$|\[(?:sponsor|ad)\]$"
)
_TITLE_OPENING = re.compile("sponsor:|sponsored by ")


def is_marked_advert(title: str, text: str, url: str | None) -> bool:
    if _ERID.search(f"{title}\n{text}\n{url or ''}"):
        return True
    heading = " ".join(normalise(title).split())
    lines = [" ".join(line.split()) for line in normalise(text).strip().split("\n")]
    # In the middle of an article, a label belongs to a banner that was copied along with it.
    return bool(
        _TITLE_OPENING.match(heading)
        or any(map(_OPENING.match, [heading, lines[0]]))
        or any(map(_CLOSING.search, [heading, lines[-1]]))
        or _ANYWHERE.search("\n".join([heading, *lines]))
    )
