from dataclasses import dataclass

import numpy as np

from recommender.arrays import Mask, Rows, best
from recommender.ranking.request import Request
from recommender.state.engagement import RATING, TODAY, Answer

FEWEST_LIKES = 2


@dataclass(frozen=True)
class Trending:
    """What other readers have been liking today."""

    name = "trending"
    quota: int

    def propose(self, request: Request, eligible: Mask) -> Rows:
        counts = request.state.engagement.by_post
        rows = np.flatnonzero(eligible & (counts.totals[:, Answer.LIKE] >= FEWEST_LIKES))
        heat = counts.at(rows, request.now.timestamp())[:, TODAY] @ RATING
        return rows[best(heat, self.quota, heat > 0)]
