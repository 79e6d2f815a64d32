"""Which posts are about an interest: a yes or a no, where a score only puts them in order.

A post may be only fairly close to a short phrase and still be plainly one of a group of posts that
are very close to it. So the surest posts vouch for their neighbours. An absent subject has no sure
posts, and nothing grows from it.

Evidence is in units of the catalogue's spread. The constants were chosen on the habr set and on
the sample posts under three encoders.
"""

from dataclasses import dataclass

import numpy as np

from recommender.core.arrays import Floats, Integers, Mask
from recommender.interests.relevance import SearchScope

WORD_WEIGHT = 6.0
HOLDS_THE_WORDS = 0.33
"""The BM25 share of a post whose opening has each word once, or a little less."""

BAR_PER_LOG_POST = 0.54
LOWEST_BAR, HIGHEST_BAR = 2.0, 4.0
BEYOND_CHANCE = 30  # posts

VOUCHING_ROUNDS = 2
VOUCHING_MARGIN = 0.4  # A post this little short of the bar already has a small say.
VOUCHING_WEIGHT = 1.2
DOUBT = 1.5  # The say of an imaginary unrelated post, which outweighs a lone chance hit.

PEAK_SHARE = 0.1


@dataclass(frozen=True)
class MatchThresholds:
    """What it takes to match each of some phrases, as found among the posts of a scope."""

    centroids: Floats
    """Of the posts that vouch."""
    bars: Floats
    floors: Floats

    def of(self, phrase: int) -> "MatchThresholds":
        return MatchThresholds(*(column[[phrase]] for column in vars(self).values()))

    def met_by(self, cosines: Floats, words: Floats, support: Floats, spread: float) -> Mask:
        """`support` is the posts' products with the centroids."""
        own = cosines / spread + WORD_WEIGHT * words
        by_meaning = (own + VOUCHING_WEIGHT * support / spread > self.bars) & (own >= self.floors)
        return by_meaning | ((words > HOLDS_THE_WORDS) & (cosines >= 0))


def matching(cosines: Floats, words: Floats, scope: SearchScope) -> tuple[Mask, MatchThresholds]:
    """From a line of centred cosines and a line of BM25 shares for each phrase."""
    spread = scope.catalogue.space.spread
    closeness = cosines / spread
    evidence = own = closeness + WORD_WEIGHT * words
    bar = _bar(scope, found=np.zeros(len(own), np.intp))
    for _ in range(VOUCHING_ROUNDS):
        weights = np.maximum(evidence - (bar - VOUCHING_MARGIN), 0) * scope.allowed
        centroids, support = _support(weights, scope)
        evidence = own + VOUCHING_WEIGHT * support / spread
        bar = _bar(scope, found=((evidence > bar) & scope.allowed).sum(axis=1))
    groups = (evidence > bar) & scope.allowed
    floors = [_floor(line[group]) for line, group in zip(closeness, groups, strict=True)]
    thresholds = MatchThresholds(centroids, bar, np.array(floors)[:, None])
    return thresholds.met_by(cosines, words, support, spread) & scope.allowed, thresholds


def _bar(scope: SearchScope, found: Integers) -> Floats:
    """The more posts there are, the closer the best of them comes to any phrase by chance. The
    more have been found, the less a few false ones matter, as with a false discovery rate."""
    against_chance = min(BAR_PER_LOG_POST * np.log(max(scope.allowed.sum(), 1)), HIGHEST_BAR)
    relief = BAR_PER_LOG_POST * np.log(np.maximum(found / BEYOND_CHANCE, 1))
    return np.maximum(against_chance - relief, LOWEST_BAR, dtype=np.float32)[:, None]


def _support(weights: Floats, scope: SearchScope) -> tuple[Floats, Floats]:
    """The centroid by say, and each post's mean cosine to the other posts, weighted likewise."""
    space = scope.catalogue.space
    weights = weights / (weights.sum(axis=1, keepdims=True) + DOUBT)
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
    peak = np.sort(closeness)[-max(1, int(PEAK_SHARE * len(closeness))) :]
    return float(peak.mean() - np.median(closeness))
