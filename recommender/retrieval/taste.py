from dataclasses import dataclass

from recommender.arrays import NO_ROWS, Mask, Rows, best
from recommender.ranking.request import Request


@dataclass(frozen=True)
class ByTaste:
    """What the reader's ratings point to. Unlike capsules, it also steers away from dislikes."""

    name = "taste"
    quota: int

    def propose(self, request: Request, eligible: Mask) -> Rows:
        if not len(request.history):
            return NO_ROWS
        return best(request.taste.shift(), self.quota, eligible)
