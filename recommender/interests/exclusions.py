from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache

from recommender.core.arrays import NO_ROWS, Floats, Mask, Rows, top_k
from recommender.interests.hybrid import HYBRID, HybridSearch
from recommender.interests.proper_nouns import is_name
from recommender.interests.relevance import Relevance, SearchScope
from recommender.interests.word_forms import word_forms
from recommender.state.catalogue import Catalogue

MISSED_PER_MATCH = 3.0
LOWEST_LIKELY_SCORE = 1.5  # Or a large subject would take half of the catalogue with it.
CACHED_EXCLUSIONS = 1000


@dataclass(frozen=True)
class Exclusion:
    """The posts that one muted phrase hides, by its words or by its meaning."""

    phrase: str
    by_word: Mask
    by_meaning: Mask
    penalty: Floats
    """Taken off every interest's score, so that the doubtful posts that remain come last."""


class Exclusions:
    """Finds what a reader does not want by searching for it, as if it were an interest."""

    def __init__(self, search: HybridSearch) -> None:
        self._search = search
        self._mentions: LRUCache[Hashable, tuple[Mask, int]] = LRUCache(CACHED_EXCLUSIONS)
        self._is_name: LRUCache[Hashable, bool] = LRUCache(CACHED_EXCLUSIONS)

    def find(self, phrases: Sequence[str], scope: SearchScope) -> list[Exclusion]:
        return [self._exclusion(one, scope) for one in self._search.relevance(phrases, scope)]

    def _exclusion(self, found: Relevance, scope: SearchScope) -> Exclusion:
        phrase, catalogue = found.phrase, scope.catalogue
        by_word = self._mentioning(phrase, catalogue) & scope.allowed
        in_passing = np.zeros_like(by_word)
        in_passing[list(catalogue.later_mentions.of(phrase).rows)] = True
        rows, by_meaning = np.flatnonzero(by_word), np.zeros_like(by_word)
        key = phrase, catalogue.identity, catalogue.revisions[rows].tobytes()
        if key not in self._is_name:
            self._is_name[key] = is_name(phrase, catalogue, rows)
        if self._is_name[key]:
            by_meaning[_other_spellings(found, by_word)] = True
        else:
            by_meaning[_likely(found, by_word, scope)] = True
            by_meaning = (by_meaning | found.matches) & ~by_word
        # A late mention hides its post, but says little of what the muted subject is like.
        by_word |= in_passing & scope.allowed
        return Exclusion(phrase, by_word, by_meaning & ~by_word, np.maximum(found.score, 0))

    def _mentioning(self, phrase: str, catalogue: Catalogue) -> Mask:
        """Reads only the posts that are new to it."""
        key = phrase, catalogue.identity
        mask, revision = self._mentions.get(key, (np.zeros(0, bool), 0))
        if len(rows := catalogue.changed_since(revision)):
            mask = np.resize(mask, len(catalogue))
            forms = [catalogue.words.mentioning(form, rows) for form in word_forms(phrase)]
            mask[rows] = np.logical_or.reduce(forms)
            self._mentions[key] = mask, catalogue.revision
        return mask


def _other_spellings(found: Relevance, by_word: Mask) -> Rows:
    """A post about a name nearly always holds it, if perhaps in another script. To an encoder a
    president means the whole country, so meaning may hide no more posts than the word does."""
    return top_k(found.score, int(by_word.sum()), found.matches & ~by_word)


def _likely(found: Relevance, by_word: Mask, scope: SearchScope) -> Rows:
    """The best-scoring posts, as many as the subject probably has.

    Among many posts the bar for a match is high, and a missed post costs more here than in a
    count. The more of the sure posts lack the word, the more must have been missed.
    """
    sure, wordless = (found.matches | by_word).sum(), (found.matches & ~by_word).sum()
    if not wordless or scope.allowed.sum() < HYBRID.feedback_from:
        return NO_ROWS
    missed = MISSED_PER_MATCH * wordless * (wordless / sure)
    is_likely = scope.allowed & (found.score > LOWEST_LIKELY_SCORE)
    return top_k(found.score, int(sure + missed), is_likely)
