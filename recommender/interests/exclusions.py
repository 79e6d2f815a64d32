from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache

from recommender.arrays import NO_ROWS, Floats, Mask, Rows, best
from recommender.interests.hybrid import FEEDBACK_FROM, Hybrid
from recommender.interests.names import is_name
from recommender.interests.relevance import Relevance, Scope
from recommender.interests.word_forms import word_forms

MISSED_PER_MATCH = 3.0
LOWEST_LIKELY_SCORE = 1.5  # Or a large subject would take half of the catalogue with it.
CACHED_EXCLUSIONS = 512


@dataclass(frozen=True)
class Exclusion:
    phrase: str
    by_word: Mask
    by_meaning: Mask
    penalty: Floats
    """Taken off every interest's score, so that the doubtful posts that remain come last."""


class Exclusions:
    """Finds what a reader does not want by searching for it, as if it were an interest."""

    def __init__(self, search: Hybrid) -> None:
        self._search = search
        self._cache: LRUCache[tuple[str, Hashable], Exclusion] = LRUCache(CACHED_EXCLUSIONS)

    def find(self, phrases: Sequence[str], scope: Scope) -> list[Exclusion]:
        return [self._find(phrase, scope) for phrase in phrases]

    def _find(self, phrase: str, scope: Scope) -> Exclusion:
        if known := self._cache.get((phrase, scope.key)):
            return known
        (found,) = self._search.relevance([phrase], scope)
        mentions = [scope.catalogue.words.mentioning(form) for form in word_forms(phrase)]
        by_word = np.logical_or.reduce(mentions) & scope.allowed
        by_meaning = np.zeros_like(by_word)
        if is_name(phrase, scope.catalogue, np.flatnonzero(by_word)):
            by_meaning[_other_spellings(found, by_word)] = True
        else:
            by_meaning[_likely(found, by_word, scope)] = True
            by_meaning = (by_meaning | found.matches) & ~by_word
        exclusion = Exclusion(phrase, by_word, by_meaning, np.maximum(found.score, 0))
        self._cache[phrase, scope.key] = exclusion
        return exclusion


def _other_spellings(found: Relevance, by_word: Mask) -> Rows:
    """A post about a name nearly always holds it, if perhaps in another script. To an encoder a
    president means the whole country, so meaning may hide no more posts than the word does."""
    return best(found.score, int(by_word.sum()), found.matches & ~by_word)


def _likely(found: Relevance, by_word: Mask, scope: Scope) -> Rows:
    """The best-scoring posts, as many as the subject probably has.

    Among many posts the bar for a match is high, and a missed post costs more here than in a
    count. The more of the sure posts lack the word, the more must have been missed.
    """
    sure, wordless = (found.matches | by_word).sum(), (found.matches & ~by_word).sum()
    if not wordless or scope.allowed.sum() < FEEDBACK_FROM:
        return NO_ROWS
    missed = MISSED_PER_MATCH * wordless * (wordless / sure)
    return best(
        found.score, int(sure + missed), scope.allowed & (found.score > LOWEST_LIKELY_SCORE)
    )
