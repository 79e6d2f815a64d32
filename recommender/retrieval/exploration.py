from dataclasses import dataclass

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import NO_ROWS, Mask, Rows

EVERY = 20


@dataclass(frozen=True)
class Exploration:
    """Random posts for every twentieth card, so never among a new reader's first."""

    name = "exploration"
    quota: int

    def retrieve(self, context: RankingContext, eligible: Mask) -> Rows:
        if (len(context.reader.seen) + 1) % EVERY:
            return NO_ROWS
        rows = np.flatnonzero(eligible)
        return context.random.choice(rows, min(self.quota, len(rows)), replace=False)
