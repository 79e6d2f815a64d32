from dataclasses import dataclass

from recommender.arrays import Mask, Rows, best
from recommender.ranking.request import Request


@dataclass(frozen=True)
class InNetwork:
    """X's Thunder: the newest posts of the sources that the reader added or follows."""

    name = "followed"
    quota: int

    def propose(self, request: Request, eligible: Mask) -> Rows:
        return best(request.catalogue.published, self.quota, eligible & request.in_network)
