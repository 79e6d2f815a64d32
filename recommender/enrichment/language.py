import re
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from winnow.domain.posts import OPENING_CHARS

SURE = 0.8  # A wrong label hides a post, and a missing one does not.
FEWEST_LETTERS = 20  # Fewer are usually a name, which is in no language.
CYRILLIC_SHARE = 0.25

_ADDRESS = re.compile(r"https?://\S+|www\.\S+|@\w+")
_LETTERS = re.compile(r"[^\W\d_]")
_CYRILLIC = re.compile("[\u0400-\u04ff]")
_LATIN = re.compile("[A-Za-z]+")


def detect_language(title: str, text: str) -> str | None:
    """An ISO 639-1 code, or None when unsure."""
    prose = _ADDRESS.sub(" ", f"{title}\n{text}"[:OPENING_CHARS])
    letters = len(_LETTERS.findall(prose))
    if letters < FEWEST_LETTERS:
        return None
    # Cyrillic prose borrows terms and code in Latin letters freely, but not the other way round.
    if len(_CYRILLIC.findall(prose)) >= CYRILLIC_SHARE * letters:
        prose = _LATIN.sub("", prose)
    language, confidence = language_identifier().classify(" ".join(prose.split()))
    return str(language) if confidence >= SURE and len(language) == 2 else None


@cache
def language_identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
