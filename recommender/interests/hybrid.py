"""The default model of a typed interest: search by meaning and by word, then pseudo-relevance
feedback from the best matches in both spaces.

Sources: Rocchio (1971), "Relevance Feedback in Information Retrieval", and the article on interest
vectors (see docs/methods.md).
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache

from recommender.core.arrays import EPSILON, Floats, Mask, l2_normalize, top_k
from recommender.core.encoder import Encoder
from recommender.interests.matching import matching
from recommender.interests.relevance import Relevance, SearchScope
from recommender.interests.search_cache import CachedSearch, ExpandedQuery

CACHED_INTERESTS = 3000
TERMS_KEPT = 1000  # Of the feedback's words, for posts that come later. The rest weigh little.


@dataclass(frozen=True)
class HybridConfig:
    """Chosen on the habr set. Words and bags are weighted against a standardised cosine."""

    blank_weight: float = 0.8
    """How much of the empty text's vector is taken off a phrase's."""
    first_word_weight: float = 8.0
    """Of BM25, before any feedback."""
    word_weight: float = 5.0
    words_trusted_up_to: int = 100
    """With more matches than this, BM25 counts only as far as they hold the words."""
    bag_weight: float = 0.5
    feedback_depths: tuple[int, ...] = (20, 100)
    """How many of the best posts each round of feedback reads."""
    feedback_weight: float = 0.85
    rank_offset: int = 10
    """A feedback post weighs 1 / (its rank + this)."""
    rare_language_posts: int = 50
    feedback_from: int = 500
    """Among fewer posts there is no feedback, since most of the best 20 are off the subject."""


HYBRID = HybridConfig()


class HybridSearch:
    """Scores posts for a phrase by dense vectors and BM25 together, and caches each search."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._cache: LRUCache[tuple[str, Hashable], CachedSearch] = LRUCache(CACHED_INTERESTS)

    def prepare(self, phrases: Sequence[str]) -> None:
        self.queries(phrases)

    def queries(self, phrases: Sequence[str]) -> Floats:
        """Less a direction that short phrases share and posts lack: that of the empty text."""
        vectors = self._encoder.phrases(["", *phrases])
        return l2_normalize(vectors[1:] - HYBRID.blank_weight * vectors[0])

    def relevance(self, phrases: Sequence[str], scope: SearchScope) -> list[Relevance]:
        known = {phrase: self._cache.get((phrase, scope.key)) for phrase in phrases}
        found = {phrase: one for phrase, one in known.items() if one and one.catch_up(scope)}
        if missing := [phrase for phrase in known if phrase not in found]:
            for phrase, search in zip(missing, self._search(missing, scope), strict=True):
                found[phrase] = self._cache[phrase, scope.key] = search
        return [found[phrase].relevance(scope) for phrase in phrases]

    def forget_posts(self) -> None:
        self._cache.clear()

    def rough_counts(self, phrases: Sequence[str], scope: SearchScope) -> list[int]:
        """Without the feedback, so several times faster, and generous to a broad subject."""
        words = np.array([scope.catalogue.words.bm25(phrase) for phrase in phrases])
        cosines = scope.catalogue.space.cosines(self.queries(phrases))
        return matching(cosines, words, scope)[0].sum(axis=1).tolist()

    def overall(self, scores: Floats) -> Floats:
        """The soft maximum: a post that fits two interests beats one that fits one."""
        top = scores.max(axis=0)
        return top + np.log(np.exp(scores - top).sum(axis=0))

    def _search(self, phrases: Sequence[str], scope: SearchScope) -> list[CachedSearch]:
        space, index = scope.catalogue.space, scope.catalogue.words
        queries = refined = self.queries(phrases)
        words = np.array([index.bm25(phrase) for phrase in phrases])
        cosines = space.cosines(queries)
        # Judged without the feedback, which makes even an absent subject look well covered.
        matches, thresholds = matching(cosines, words, scope)
        reliability = _reliability(words, matches)
        words *= reliability
        scores = scope.standardised(cosines) + HYBRID.first_word_weight * words
        expanded: list[ExpandedQuery | None] = [None] * len(phrases)
        if scope.allowed.sum() >= HYBRID.feedback_from:
            for depth in HYBRID.feedback_depths:
                centroids, bags, overlaps = _feedback(scores, depth, scope)
                weight = HYBRID.feedback_weight
                refined = l2_normalize((1 - weight) * queries + weight * centroids)
                cosines = space.cosines(refined)
                by_meaning = 1 / (scope.deviation(cosines) + EPSILON)
                by_bag = HYBRID.bag_weight / (scope.deviation(overlaps) + EPSILON)
                scores = by_meaning * cosines + by_bag * overlaps
                offsets = scope.mean(scores)
                scores += HYBRID.word_weight * words - offsets
            expanded = [
                ExpandedQuery(
                    phrase,
                    queries[n].copy(),
                    thresholds.of(n),
                    by_meaning[n] * refined[n],
                    terms := top_k(np.abs(bags[n]), TERMS_KEPT).astype(np.int32),
                    by_bag[n] * bags[n, terms],
                    HYBRID.word_weight * reliability[n].item(),
                    offsets[n].item(),
                )
                for n, phrase in enumerate(phrases)
            ]
        drifts = (1 - (queries * refined).sum(axis=1)).tolist()
        found = map(Relevance, phrases, scores, matches, drifts)
        return [CachedSearch(*pair, scope) for pair in zip(found, expanded, strict=True)]


def _reliability(words: Floats, matches: Mask) -> Floats:
    """The share of a subject's posts that name it. Posts about Python say "Python"; posts about
    sport rarely say "sport", and those that do often mention it in passing."""
    naming = (matches & (words > 0)).sum(axis=1, keepdims=True)
    prior = HYBRID.words_trusted_up_to
    return (naming + prior) / (matches.sum(axis=1, keepdims=True) + prior)


def _feedback(scores: Floats, depth: int, scope: SearchScope) -> tuple[Floats, Floats, Floats]:
    """For each line of scores: the centroid of the best posts, their words, and every post's
    overlap with those. All are taken against typical posts of the same languages, or the feedback
    would mostly learn which language the phrase was typed in."""
    catalogue, weights = scope.catalogue, np.zeros_like(scores)
    by_rank = 1 / (np.arange(depth) + HYBRID.rank_offset)
    for line, score in zip(weights, scores, strict=True):
        line[top_k(score, depth, scope.allowed)] = by_rank / by_rank.sum()
    contrast = weights - np.array([_typical(line, scope) for line in weights], np.float32)
    bags = catalogue.words.bags()
    words = contrast @ bags
    # Less its own weight: a post may not support itself.
    overlaps = (bags @ words.T).T - weights
    return l2_normalize(contrast @ catalogue.space.vectors), words, overlaps


def _typical(weights: Floats, scope: SearchScope) -> Floats:
    """Spreads each language's weight over all its posts, and a rare language's over everything."""
    languages = scope.catalogue.languages.numbers
    sizes = np.bincount(languages, scope.allowed) + HYBRID.rare_language_posts
    spread = (np.bincount(languages, weights) / sizes)[languages] * scope.allowed
    return spread + (1 - spread.sum()) * scope.allowed / scope.allowed.sum()
