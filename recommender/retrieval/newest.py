from dataclasses import dataclass

from recommender.arrays import Mask, Rows, best
from recommender.ranking.request import Request


@dataclass(frozen=True)
class Newest:
    name = "newest"
    quota: int

    def propose(self, request: Request, eligible: Mask) -> Rows:
        return best(request.catalogue.published, self.quota, eligible)
