"""Retrieval by interest capsules, merged so that no capsule takes the whole quota.

Source: Cen et al. (2020), "Controllable Multi-Interest Framework for Recommendation",
arXiv:2005.09347.
"""

from dataclasses import dataclass

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import (
    NO_ROWS,
    Floats,
    Integers,
    Mask,
    Rows,
    distinct,
    places_within,
    top_k,
)

DIVERSITY = 0.05  # λ, in units of the catalogue's spread.


@dataclass(frozen=True)
class LikedCapsules:
    """Posts near each capsule of the reader's likes."""

    name = "capsules"
    quota: int

    def retrieve(self, context: RankingContext, eligible: Mask) -> Rows:
        if not len(context.profile.liked):
            return NO_ROWS
        space = context.catalogue.space
        closeness = space.cosines(context.profile.capsules.vectors)
        found = distinct(np.concatenate([top_k(line, self.quota, eligible) for line in closeness]))
        closeness = closeness[:, found]
        scores, capsules = closeness.max(axis=0), closeness.argmax(axis=0)
        order = comirec_order(scores, capsules, DIVERSITY * space.spread)
        return found[order[: self.quota]]


def comirec_order(scores: Floats, categories: Integers, diversity: float) -> Rows:
    """ComiRec's controllable aggregation: repeatedly take the best score less λ for each pick
    already made in its category.

    A category's items are always taken best first, so each one's penalty is known beforehand and
    the greedy loop is a single sort.
    """
    return np.argsort(diversity * places_within(categories, scores) - scores, kind="stable")
