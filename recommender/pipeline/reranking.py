"""X's adjustments to a post's value, made to work across cards that are shown one at a time."""

from dataclasses import dataclass, replace

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import Floats, Mask, top_k
from recommender.pipeline.candidates import Candidates
from recommender.ranking.value import as_value
from recommender.state.engagement import Feedback

BOOST_EVERY = 16
LITTLE_SEEN = 10  # Answers to the source's live posts.
BOOSTABLE_SHARE = 0.85
THOMPSON_DRAWS = 2
THOMPSON_PRIOR = (1.0, 2.0)

DECAY, DECAY_FLOOR = 0.5, 0.25
CARDS_REMEMBERED = 5
MOST_BLAME = 10


@dataclass(frozen=True)
class UcbBonus:
    """An upper confidence bound: among good posts, the one whose rating would teach the most.

    Only for a reader who typed nothing, since their ratings are all there is to go by.
    """

    weight: float

    def adjust(self, context: RankingContext, candidates: Candidates) -> Candidates:
        if context.typed.interests:
            return candidates
        bonus = self.weight * context.profile.taste.std(candidates.rows)
        return candidates.valued(candidates.values * as_value(bonus))


class ColdStartBoost:
    """X lifts one little-seen author's post to the 16th place of a page. Here that place comes
    round with every 16th card, and the post comes from the bucket whose turn it is."""

    name = "little_seen"

    def adjust(self, context: RankingContext, candidates: Candidates) -> Candidates:
        if (len(context.reader.seen) + 1) % BOOST_EVERY:
            return candidates
        counts = context.crowd.engagement.by_source[context.catalogue.source_ids[candidates.rows]]
        views = counts.sum(axis=1)
        draws = context.random.beta(
            *like_rate_posterior(views, counts[:, Feedback.LIKE], THOMPSON_PRIOR)
        )
        values = cold_start(candidates.values, views < LITTLE_SEEN, 0, draws)
        is_lifted = values > candidates.values
        return replace(candidates, values=values, marks={**candidates.marks, self.name: is_lifted})


def like_rate_posterior(
    views: Floats, likes: Floats, prior: tuple[float, float]
) -> tuple[Floats, Floats]:
    likes = np.minimum(likes, views)
    return prior[0] + likes, prior[1] + views - likes


def cold_start(values: Floats, is_new: Mask, slot: int, draws: Floats | None = None) -> Floats:
    """Raises one new post to the value at `slot`: the best one or, with Thompson `draws`, the best
    of the luckiest few."""
    order = top_k(values, len(values))
    eligible = np.zeros_like(is_new)
    eligible[order[: int(BOOSTABLE_SHARE * np.count_nonzero(values))]] = True
    eligible &= is_new
    if slot >= len(values) or not eligible.any():
        return values
    pool = np.flatnonzero(eligible) if draws is None else top_k(draws, THOMPSON_DRAWS, eligible)
    chosen = pool[values[pool].argmax()]
    boosted = values.copy()
    boosted[chosen] = max(values[chosen], values[order[slot]])
    return boosted


class SameSourceDecay:
    """Counts a source's cards among the last few, less those that its size alone would give it.

    X has no author who writes half of all posts. A small catalogue often has such a source, and
    punishing each of its cards would trade relevance for the mere name of another.
    """

    def adjust(self, context: RankingContext, candidates: Candidates) -> Candidates:
        sources = context.catalogue.source_ids
        recent, own = sources[context.posts.last_cards(CARDS_REMEMBERED)], sources[candidates.rows]
        sizes = np.bincount(sources[context.posts.visible])
        surplus = (own[:, None] == recent).sum(axis=1) - len(recent) * sizes[own] / sizes.sum()
        return candidates.valued(candidates.values * author_decay(np.maximum(surplus, 0)))


def author_decay(repeats: Floats) -> Floats:
    """X's (1 − f)·dᵏ + f."""
    return (1 - DECAY_FLOOR) * DECAY**repeats + DECAY_FLOOR


@dataclass(frozen=True)
class OutOfNetworkPenalty:
    """Lowers the posts of sources that the reader neither added nor follows."""

    factor: float

    def adjust(self, context: RankingContext, candidates: Candidates) -> Candidates:
        factors = np.where(context.posts.in_network[candidates.rows], 1, self.factor)
        return candidates.valued(candidates.values * factors)


@dataclass(frozen=True)
class DislikedSourcePenalty:
    """Each dislike that the reader put down to a post's source lowers that source's other posts."""

    factor: float

    def adjust(self, context: RankingContext, candidates: Candidates) -> Candidates:
        sources = context.catalogue.source_ids
        blamed = sources[context.catalogue.rows(context.reader.blamed_on_source)]
        times = (sources[candidates.rows, None] == blamed).sum(axis=1)
        return candidates.valued(candidates.values * self.factor ** np.minimum(times, MOST_BLAME))
