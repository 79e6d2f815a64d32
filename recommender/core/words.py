"""Words, and their stems in Russian and English."""

import re
from functools import lru_cache

import Stemmer

from winnow.domain.phrases import normalise

# Keeps C++, C#, .NET and Node.js apart from C, net and Node.
_WORD = re.compile(r"(?<![\w.])\.net\b|[^\W_]+(?:\.js\b|\+\+|#(?!\w))?")
_ABBREVIATIONS = ("IT", "US", "WHO")
_ABBREVIATION = re.compile(rf"\b({'|'.join(_ABBREVIATIONS)})\b")
SHORTEST_STEM = 3  # Or "ии" would become "и".


def words(text: str) -> list[str]:
    """In lower case, but for the few abbreviations that would then be pronouns."""
    if (alone := text.strip().upper()) in _ABBREVIATIONS:
        return [alone]
    found: list[str] = []
    for part in _ABBREVIATION.split(text):
        found += [part] if part in _ABBREVIATIONS else _WORD.findall(normalise(part))
    return found


def stems(text: str) -> list[str]:
    return list(map(stem, words(text)))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    if not word.isalpha():
        return word
    # A stemmer is cheap to make, and must not be shared between threads.
    stemmed: str = Stemmer.Stemmer("english" if word.isascii() else "russian", 0).stemWord(word)
    return stemmed if len(stemmed) >= SHORTEST_STEM else word
