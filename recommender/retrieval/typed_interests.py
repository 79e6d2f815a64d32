from dataclasses import dataclass

import numpy as np

from recommender.arrays import NO_ROWS, Mask, Rows, best
from recommender.ranking.request import Request


@dataclass(frozen=True)
class TypedInterests:
    """The best posts of each interest, so that a strong one cannot crowd out the rest."""

    name = "interests"
    quota: int

    def propose(self, request: Request, eligible: Mask) -> Rows:
        each = self.quota // max(len(request.interests), 1)
        found = [best(one.score - request.penalty, each, eligible) for one in request.interests]
        return np.column_stack(found).ravel() if found else NO_ROWS
