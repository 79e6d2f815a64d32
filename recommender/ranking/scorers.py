"""The two rankers, and the cut between them."""

from dataclasses import dataclass

import numpy as np

from recommender.arrays import Floats, Rows, places_within
from recommender.models.scoring import Model
from recommender.ranking.candidates import Candidates
from recommender.ranking.features import LiveFeatures
from recommender.ranking.lanes import lanes_of
from recommender.ranking.request import Request
from recommender.ranking.value import as_value

FEWEST_OF_A_LANE = 50


@dataclass(frozen=True)
class LightRanker:
    model: Model

    def values(self, request: Request, rows: Rows) -> Floats:
        return as_value(self.model.light(LiveFeatures(request, rows)))


@dataclass(frozen=True)
class FinalRanker:
    model: Model

    def values(self, request: Request, rows: Rows) -> Floats:
        return as_value(self.model.final(LiveFeatures(request, rows)))


@dataclass(frozen=True)
class BestOfEachLane:
    """A plain top would leave a weak lane with nothing. Interests share `size` between them."""

    size: int

    def keep(self, request: Request, candidates: Candidates) -> Rows:
        places = places_within(lanes_of(request, candidates), candidates.values)
        each = max(self.size // max(len(request.interests), 1), min(self.size, FEWEST_OF_A_LANE))
        return np.argsort(places, kind="stable")[: np.count_nonzero(places < each)]
