"""The default reading of an interest: search by meaning and by word, then Rocchio feedback from
the best matches in both spaces. The constants were chosen on the habr set."""

from collections.abc import Hashable, Sequence

import numpy as np
from cachetools import LRUCache

from recommender.arrays import Floats, best, unit
from recommender.encoder import Encoder
from recommender.interests.matching import matching
from recommender.interests.relevance import Relevance, Scope

BLANK_WEIGHT = 0.8
FIRST_WORD_WEIGHT = 8.0
WORD_WEIGHT = 5.0
BAG_WEIGHT = 0.5
FEEDBACK_DEPTHS = (20, 100)
FEEDBACK_WEIGHT = 0.85
RANK_OFFSET = 10
FEEDBACK_FROM = 500  # Among fewer posts, most of the best 20 are off the subject.

CACHED_INTERESTS = 512


class Hybrid:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._cache: LRUCache[tuple[str, Hashable], Relevance] = LRUCache(CACHED_INTERESTS)

    def prepare(self, phrases: Sequence[str]) -> None:
        self.queries(phrases)

    def queries(self, phrases: Sequence[str]) -> Floats:
        """Less a direction that short phrases share and posts lack: that of the empty text."""
        vectors = self._encoder.phrases(["", *phrases])
        return unit(vectors[1:] - BLANK_WEIGHT * vectors[0])

    def relevance(self, phrases: Sequence[str], scope: Scope) -> list[Relevance]:
        keys = [(phrase, scope.key) for phrase in phrases]
        found = {key[0]: self._cache[key] for key in keys if key in self._cache}
        if missing := [phrase for phrase in phrases if phrase not in found]:
            for relevance in self._search(missing, scope):
                found[relevance.phrase] = self._cache[relevance.phrase, scope.key] = relevance
        return [found[phrase] for phrase in phrases]

    def overall(self, scores: Floats) -> Floats:
        """The soft maximum: a post that fits two interests beats one that fits one."""
        top = scores.max(axis=0)
        return top + np.log(np.exp(scores - top).sum(axis=0))

    def _search(self, phrases: Sequence[str], scope: Scope) -> list[Relevance]:
        space, index = scope.catalogue.space, scope.catalogue.words
        queries = refined = self.queries(phrases)
        words = np.array([index.bm25(phrase) for phrase in phrases])
        cosines = queries @ space.vectors.T
        scores = scope.standardised(cosines) + FIRST_WORD_WEIGHT * words

        if scope.allowed.sum() >= FEEDBACK_FROM:
            for depth in FEEDBACK_DEPTHS:
                centroids, overlaps = zip(
                    *(_feedback(s, depth, scope) for s in scores), strict=True
                )
                refined = unit(
                    (1 - FEEDBACK_WEIGHT) * queries + FEEDBACK_WEIGHT * np.array(centroids)
                )
                scores = (
                    scope.standardised(refined @ space.vectors.T)
                    + BAG_WEIGHT * scope.standardised(np.array(overlaps))
                    + WORD_WEIGHT * words
                )
        # Judged without the feedback, which makes even an absent subject look well covered.
        matches = matching(cosines, words, scope)
        drifts = 1 - (queries * refined).sum(axis=1)
        return [
            Relevance(phrase, score.copy(), match.copy(), float(drift))
            for phrase, score, match, drift in zip(phrases, scores, matches, drifts, strict=True)
        ]


def _feedback(score: Floats, depth: int, scope: Scope) -> tuple[Floats, Floats]:
    """The centroid of the best posts, and each post's overlap with their words."""
    catalogue = scope.catalogue
    top = best(score, depth, scope.allowed)
    weights = 1 / (np.arange(len(top), dtype=np.float32) + RANK_OFFSET)
    weights /= weights.sum()
    overlap = catalogue.words.bags() @ (
        weights @ catalogue.words.bags(top) - catalogue.words.mean_bag
    )
    overlap[top] -= weights  # A post may not vouch for itself.
    return unit(weights @ catalogue.space.vectors[top]), overlap
