"""Which posts are about an interest: a yes or a no, where a score only puts them in order.

A post may be only fairly close to a short phrase and still be plainly one of a group of posts that
are very close to it. So the surest posts vouch for their neighbours. An absent subject has no sure
posts, and nothing grows from it.

Evidence is in units of the catalogue's spread. The constants were chosen on the habr set and on
the sample posts under three encoders.
"""

import numpy as np

from recommender.arrays import Floats, Integers, Mask
from recommender.interests.relevance import Scope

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


def matching(cosines: Floats, words: Floats, scope: Scope) -> Mask:
    """From a line of centred cosines and a line of BM25 shares for each phrase."""
    closeness = cosines / scope.catalogue.space.spread
    evidence = own = closeness + WORD_WEIGHT * words
    bar = _bar(scope, found=np.zeros(len(own), np.intp))
    for _ in range(VOUCHING_ROUNDS):
        say = np.maximum(evidence - (bar - VOUCHING_MARGIN), 0) * scope.allowed
        evidence = own + VOUCHING_WEIGHT * _support(say, scope)
        bar = _bar(scope, found=((evidence > bar) & scope.allowed).sum(axis=1))

    groups = (evidence > bar) & scope.allowed
    floors = [_floor(line[group]) for line, group in zip(closeness, groups, strict=True)]
    by_meaning = groups & (own >= np.array(floors)[:, None])
    by_word = (words > HOLDS_THE_WORDS) & (closeness >= 0) & scope.allowed
    return by_meaning | by_word


def _bar(scope: Scope, found: Integers) -> Floats:
    """The more posts there are, the closer the best of them comes to any phrase by chance. The
    more have been found, the less a few false ones matter, as with a false discovery rate."""
    against_chance = min(BAR_PER_LOG_POST * np.log(max(scope.allowed.sum(), 1)), HIGHEST_BAR)
    relief = BAR_PER_LOG_POST * np.log(np.maximum(found / BEYOND_CHANCE, 1))
    return np.maximum(against_chance - relief, LOWEST_BAR, dtype=np.float32)[:, None]


def _support(say: Floats, scope: Scope) -> Floats:
    """Each post's mean closeness to the other posts, weighted by their say."""
    space = scope.catalogue.space
    weights = say / (say.sum(axis=1, keepdims=True) + DOUBT)
    sure = np.flatnonzero(say.any(axis=0))
    centroids = weights[:, sure] @ space.vectors[sure]
    return (centroids @ space.vectors.T - weights) / space.spread


def _floor(closeness: Floats) -> float:
    """How close a post must be by itself: as much as its group's peak rises above the median.

    "Tennis" gathers all of sport around one post that stands far above the rest, and keeps only
    that one. "Sport" is about as close to the whole group, and keeps it.
    """
    if not len(closeness):
        return 0.0
    peak = np.sort(closeness)[-max(1, int(PEAK_SHARE * len(closeness))) :]
    return float(peak.mean() - np.median(closeness))
