from dataclasses import dataclass

from recommender.arrays import Mask, Rows, best
from recommender.ranking.request import Request
from recommender.state.engagement import Answer

FEWEST_LIKES = 2


@dataclass(frozen=True)
class Trending:
    """What other readers have been liking today."""

    name = "trending"
    quota: int

    def propose(self, request: Request, eligible: Mask) -> Rows:
        counts = request.state.engagement.by_post
        heat = counts.heat(request.now.timestamp())
        is_hot = (counts.totals[:, Answer.LIKE] >= FEWEST_LIKES) & (heat > 0)
        return best(heat, self.quota, eligible & is_hot)
