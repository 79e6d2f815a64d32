"""An interest's search, kept so that it need not be run again for each card or each new post."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np

from recommender.core.arrays import Floats, Integers, Mask, Rows
from recommender.interests.matching import MatchThresholds
from recommender.interests.relevance import Relevance, SearchScope
from recommender.state.catalogue import Catalogue

GROWTH = 0.05, 0.15
"""By how much the catalogue may change. It differs by phrase, so that few fall due at once."""
LATE_MATCHES, LATE_SHARE = 3, 0.1
"""With more new matches than both, the subject is in the news, and the search is run again."""


@dataclass(frozen=True)
class ExpandedQuery:
    """All that the search learned, by which it can score a post that came after it."""

    phrase: str
    query: Floats
    thresholds: MatchThresholds
    direction: Floats
    terms: Integers
    term_weights: Floats
    word_weight: float
    offset: float

    def score(self, catalogue: Catalogue, rows: Rows) -> tuple[Floats, Mask]:
        space, words = catalogue.space, catalogue.words.bm25(self.phrase, rows)
        probes = np.vstack([self.query, self.thresholds.centroids, self.direction])
        cosines, support, meaning = probes @ space.vectors[rows].T
        overlap = catalogue.words.overlap(self.terms, self.term_weights, rows)
        (matches,) = self.thresholds.met_by(cosines, words, support, space.spread)
        return meaning + overlap + self.word_weight * words - self.offset, matches


class CachedSearch:
    """One phrase's scores and matches, in half precision and bits, since thousands are kept."""

    def __init__(self, found: Relevance, query: ExpandedQuery | None, scope: SearchScope) -> None:
        self._phrase, self._drift, self._query = found.phrase, found.drift, query
        self._scores: Floats = _to_float16(found.score)
        self._matches, self._visible = np.packbits(found.matches), np.packbits(scope.visible)
        self._revision = scope.catalogue.revision
        growth = np.interp(crc32(found.phrase.encode()), (0, 2**32), GROWTH)
        self._last_revision = self._revision + growth * len(scope.catalogue)
        self._late_matches_left = max(LATE_MATCHES, LATE_SHARE * np.count_nonzero(found.matches))

    def catch_up(self, scope: SearchScope) -> bool:
        """Scores new and edited posts. False if the search has to be run again."""
        catalogue, size = scope.catalogue, len(self._scores)
        if not np.array_equal(np.packbits(scope.visible[:size]), self._visible):
            return False
        if not len(rows := catalogue.changed_since(self._revision)):
            return True
        if self._query is None or catalogue.revision > self._last_revision:
            return False
        scores, matches = np.resize(self._scores, len(catalogue)), self._unpacked(len(catalogue))
        new_scores, matches[rows] = self._query.score(catalogue, rows)
        scores[rows] = _to_float16(new_scores)
        self._scores, self._revision = scores, catalogue.revision
        self._matches, self._visible = np.packbits(matches), np.packbits(scope.visible)
        self._late_matches_left -= np.count_nonzero(matches[rows] & scope.allowed[rows])
        return bool(self._late_matches_left >= 0)

    def relevance(self, scope: SearchScope) -> Relevance:
        matches = self._unpacked(len(self._scores)) & scope.allowed
        return Relevance(self._phrase, self._scores.astype(np.float32), matches, self._drift)

    def _unpacked(self, count: int) -> Mask:
        return np.unpackbits(self._matches, count=count).view(bool)


def _to_float16(scores: Floats) -> Floats:
    """Where the allowed posts hardly differ, any other is a huge number of deviations away."""
    largest = np.finfo(np.float16).max
    return scores.clip(-largest, largest).astype(np.float16)
