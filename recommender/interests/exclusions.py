from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache

from recommender.arrays import Floats, Mask, best
from recommender.interests.hybrid import Hybrid
from recommender.interests.relevance import Scope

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
        by_word = scope.catalogue.words.mentioning(phrase) & scope.allowed
        # The sure cases tell how large the subject is; as many of the best-scoring posts go too.
        by_meaning = found.matches.copy()
        by_meaning[best(found.score, int((by_word | found.matches).sum()), scope.allowed)] = True
        exclusion = Exclusion(phrase, by_word, by_meaning & ~by_word, np.maximum(found.score, 0))
        self._cache[phrase, scope.key] = exclusion
        return exclusion
