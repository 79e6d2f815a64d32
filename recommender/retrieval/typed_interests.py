from dataclasses import dataclass

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import NO_ROWS, Mask, Rows, top_k


@dataclass(frozen=True)
class TypedInterests:
    """The best posts of each interest, so that a strong one cannot crowd out the rest."""

    name = "interests"
    quota: int

    def retrieve(self, context: RankingContext, eligible: Mask) -> Rows:
        interests = context.typed.interests
        each = self.quota // max(len(interests), 1)
        found = [top_k(one.score - context.typed.penalty, each, eligible) for one in interests]
        return np.column_stack(found).ravel() if found else NO_ROWS
