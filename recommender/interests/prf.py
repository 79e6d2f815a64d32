"""One vector for all interests or one for each (A), with or without pseudo-relevance feedback (J).

Sources: the article on interest vectors (see docs/methods.md), whose letters these are, and Rocchio
(1971), "Relevance Feedback in Information Retrieval".
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recommender.core.arrays import EPSILON, Floats, Mask, l2_normalize, top_k
from recommender.core.encoder import Encoder
from recommender.interests.hybrid import HybridSearch
from recommender.interests.relevance import Relevance, SearchScope


@dataclass(frozen=True)
class PrfConfig:
    feedback_posts: int = 10
    """The article's K."""
    query_weight: float = 0.7
    """The article's α."""


def with_prf(query: Floats, posts: Floats, usable: Mask, config: PrfConfig) -> Floats:
    """J: unit(α·query + (1 − α)·centroid of the K nearest posts)."""
    nearest, alpha = top_k(posts @ query, config.feedback_posts, usable), config.query_weight
    if not len(nearest):
        return query
    return l2_normalize(alpha * query + (1 - alpha) * posts[nearest].mean(axis=0))


def on_common_scale(cosines: Floats, scope: SearchScope) -> Floats:
    """Standardises all interests' cosines together, which keeps the order of their maximum."""
    return (cosines - scope.mean(cosines).mean()) / (scope.deviation(cosines).mean() + EPSILON)


@dataclass(frozen=True)
class MultiVectorPrf:
    """Scores posts by their cosine to the typed text, with no search by word."""

    encoder: Encoder
    counter: HybridSearch
    """The article has no notion of a match, so the counts come from here."""
    vector_each: bool
    with_feedback: bool
    config: PrfConfig = PrfConfig()

    def prepare(self, phrases: Sequence[str]) -> None:
        self.encoder.phrases([*phrases, *self._texts(phrases)])

    def relevance(self, phrases: Sequence[str], scope: SearchScope) -> list[Relevance]:
        if not phrases:
            return []
        posts, texts = scope.catalogue.space.raw, self._texts(phrases)
        typed = queries = self.encoder.phrases(texts)
        if self.with_feedback:
            unrated = scope.allowed.copy()
            unrated[scope.rated()] = False
            queries = np.array([with_prf(q, posts, unrated, self.config) for q in typed])
        scores = on_common_scale(queries @ posts.T, scope)
        return [
            Relevance(counted.phrase, score, counted.matches, float(1 - before @ after))
            for counted, score, before, after in zip(
                self.counter.relevance(texts, scope), scores, typed, queries, strict=True
            )
        ]

    def overall(self, scores: Floats) -> Floats:
        return scores.max(axis=0)

    def _texts(self, phrases: Sequence[str]) -> list[str]:
        return list(phrases) if self.vector_each else [", ".join(phrases)]
