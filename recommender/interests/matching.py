"""Which posts are about an interest: a yes or a no, where a score only puts them in order.

A post may be only fairly close to a short phrase and still be plainly one of a group of posts that
are very close to it. So the surest posts support their neighbours. An absent subject has no sure
posts, and nothing grows from it.

Evidence is in units of the catalogue's spread.

The method is Winnow's own.
"""

from dataclasses import dataclass

import numpy as np

from recommender.core.arrays import Floats, Integers, Mask
from recommender.interests.relevance import SearchScope


@dataclass(frozen=True)
class MatchConfig:
    """Chosen on the habr set, and on the sample posts under three encoders."""

    word_weight: float = 6.0
    holds_the_words: float = 0.33
    """The BM25 share of a post whose opening has each word once, or a little less."""
    bar_per_log_post: float = 0.54
    """The bar for a match is this times the logarithm of the number of posts, within bounds."""
    lowest_bar: float = 2.0
    highest_bar: float = 4.0
    beyond_chance: int = 30
    """With more matches than this, the bar comes down."""
    support_rounds: int = 2
    support_margin: float = 0.4
    """A post this little short of the bar already gives a little support."""
    support_weight: float = 1.2
    support_prior: float = 1.5
    """The weight of an imaginary unrelated post, which outweighs a lone chance hit."""
    peak_share: float = 0.1
    """The share of a group's posts that make its peak."""


MATCH = MatchConfig()


@dataclass(frozen=True)
class MatchThresholds:
    """What it takes to match each of some phrases, as found among the posts of a scope."""

    centroids: Floats
    """Of the posts that give support."""
    bars: Floats
    floors: Floats

    def of(self, phrase: int) -> "MatchThresholds":
        return MatchThresholds(*(column[[phrase]] for column in vars(self).values()))

    def met_by(self, cosines: Floats, words: Floats, support: Floats, spread: float) -> Mask:
        """`support` is the posts' products with the centroids."""
        own = cosines / spread + MATCH.word_weight * words
        evidence = own + MATCH.support_weight * support / spread
        by_meaning = (evidence > self.bars) & (own >= self.floors)
        return by_meaning | ((words > MATCH.holds_the_words) & (cosines >= 0))


def matching(cosines: Floats, words: Floats, scope: SearchScope) -> tuple[Mask, MatchThresholds]:
    """From a line of centred cosines and a line of BM25 shares for each phrase."""
    spread = scope.catalogue.space.spread
    closeness = cosines / spread
    evidence = own = closeness + MATCH.word_weight * words
    bar = _bar(scope, found=np.zeros(len(own), np.intp))
    for _ in range(MATCH.support_rounds):
        weights = np.maximum(evidence - (bar - MATCH.support_margin), 0) * scope.allowed
        centroids, support = _support(weights, scope)
        evidence = own + MATCH.support_weight * support / spread
        bar = _bar(scope, found=((evidence > bar) & scope.allowed).sum(axis=1))
    groups = (evidence > bar) & scope.allowed
    floors = [_floor(line[group]) for line, group in zip(closeness, groups, strict=True)]
    thresholds = MatchThresholds(centroids, bar, np.array(floors)[:, None])
    return thresholds.met_by(cosines, words, support, spread) & scope.allowed, thresholds


def _bar(scope: SearchScope, found: Integers) -> Floats:
    """The more posts there are, the closer the best of them comes to any phrase by chance. The
    more have been found, the less a few false ones matter, as with a false discovery rate."""
    posts = max(scope.allowed.sum(), 1)
    against_chance = min(MATCH.bar_per_log_post * np.log(posts), MATCH.highest_bar)
    relief = MATCH.bar_per_log_post * np.log(np.maximum(found / MATCH.beyond_chance, 1))
    return np.maximum(against_chance - relief, MATCH.lowest_bar, dtype=np.float32)[:, None]


def _support(weights: Floats, scope: SearchScope) -> tuple[Floats, Floats]:
    """The weighted centroid, and each post's mean cosine to the other posts, weighted likewise."""
    space = scope.catalogue.space
    weights = weights / (weights.sum(axis=1, keepdims=True) + MATCH.support_prior)
    sure = np.flatnonzero(weights.any(axis=0))
    centroids = weights[:, sure] @ space.vectors[sure]
    return centroids, space.cosines(centroids) - weights


def _floor(closeness: Floats) -> float:
    """How close a post must be by itself: as much as its group's peak rises above the median.

    "Tennis" gathers all of sport around one post that stands far above the rest, and keeps only
    that one. "Sport" is about as close to the whole group, and keeps it.
    """
    if not len(closeness):
        return 0.0
    peak = np.sort(closeness)[-max(1, int(MATCH.peak_share * len(closeness))) :]
    return float(peak.mean() - np.median(closeness))
