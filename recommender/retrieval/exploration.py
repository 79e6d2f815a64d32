from dataclasses import dataclass

import numpy as np

from recommender.arrays import NO_ROWS, Mask, Rows
from recommender.ranking.request import Request

EVERY = 20


@dataclass(frozen=True)
class Exploration:
    """Random posts for every twentieth card, so never among a new reader's first."""

    name = "exploration"
    quota: int

    def propose(self, request: Request, eligible: Mask) -> Rows:
        if (len(request.reader.seen) + 1) % EVERY:
            return NO_ROWS
        rows = np.flatnonzero(eligible)
        return request.random.choice(rows, min(self.quota, len(rows)), replace=False)
