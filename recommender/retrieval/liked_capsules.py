from dataclasses import dataclass

import numpy as np

from recommender.arrays import NO_ROWS, Floats, Integers, Mask, Rows, best, distinct, places_within
from recommender.ranking.request import Request

DIVERSITY = 0.05  # λ, in units of the catalogue's spread.


@dataclass(frozen=True)
class LikedCapsules:
    """Posts near each capsule of the reader's likes."""

    name = "capsules"
    quota: int

    def propose(self, request: Request, eligible: Mask) -> Rows:
        if not len(request.liked):
            return NO_ROWS
        space = request.catalogue.space
        closeness = space.cosines(request.capsules.vectors)
        found = distinct(np.concatenate([best(line, self.quota, eligible) for line in closeness]))
        closeness = closeness[:, found]
        order = comirec_order(
            closeness.max(axis=0), closeness.argmax(axis=0), DIVERSITY * space.spread
        )
        return found[order[: self.quota]]


def comirec_order(scores: Floats, categories: Integers, diversity: float) -> Rows:
    """ComiRec's controllable aggregation: repeatedly take the best score less λ for each pick
    already made in its category.

    A category's items are always taken best first, so each one's penalty is known beforehand and
    the greedy loop is a single sort.
    """
    return np.argsort(diversity * places_within(categories, scores) - scores, kind="stable")
