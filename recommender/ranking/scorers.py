"""The untrained ranker. Its terms add up to an expected rating, about -1 to 1."""

from dataclasses import dataclass

from recommender.arrays import Floats, Rows, best
from recommender.ranking.request import Request, as_rating

DAY_SECONDS = 86_400


class InterestFit:
    def score(self, request: Request, rows: Rows, so_far: Floats) -> Floats:
        return so_far + as_rating(request.fit(rows) - request.penalty[rows])


class RatedTaste:
    def score(self, request: Request, rows: Rows, so_far: Floats) -> Floats:
        return so_far + request.taste.shift(rows)


@dataclass(frozen=True)
class Freshness:
    weight: float

    def score(self, request: Request, rows: Rows, so_far: Floats) -> Floats:
        # Hyperbolic, so that among old posts the newer still comes first.
        return so_far + self.weight / (1 + request.age(rows) / DAY_SECONDS)


@dataclass(frozen=True)
class Curiosity:
    """An upper confidence bound: among good posts, the one whose rating would teach the most.

    Only for a reader who typed nothing, since their ratings are all there is to go by.
    """

    weight: float
    shortlist: int = 100

    def score(self, request: Request, rows: Rows, so_far: Floats) -> Floats:
        if request.interests:
            return so_far
        shortlist = best(so_far, self.shortlist)
        scores = so_far.copy()
        scores[shortlist] += self.weight * request.taste.deviation(rows[shortlist])
        return scores
