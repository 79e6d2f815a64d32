"""Words that can name a subject, in the form that a reader would type."""

from functools import cache, lru_cache

from pymorphy3 import MorphAnalyzer

from recommender.core.words import stem, words


def nouns(text: str) -> dict[str, str]:
    """By stem."""
    return {stem(word): noun for word in words(text) if (noun := as_noun(word))}


@lru_cache(maxsize=50_000)
def as_noun(word: str) -> str | None:
    """Only Russian is parsed. People and places are left out: most are news for a day."""
    if word.isdigit() or len(word) < 2:
        return None
    if word.isascii():
        return word
    parsed = russian_dictionary().parse(word)[0]
    if "NOUN" not in parsed.tag or {"Name", "Surn", "Patr", "Geox"} & parsed.tag.grammemes:
        return None
    return parsed.normal_form if parsed.is_known else word


@cache
def russian_dictionary() -> MorphAnalyzer:
    return MorphAnalyzer()
