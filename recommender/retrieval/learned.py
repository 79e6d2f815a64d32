from dataclasses import dataclass

import numpy as np

from recommender.arrays import NO_ROWS, Mask, Rows, best
from recommender.ranking.request import Request


@dataclass(frozen=True)
class Learned:
    """The best posts by a trained network."""

    name: str
    quota: int

    def propose(self, request: Request, eligible: Mask) -> Rows:
        rows = np.flatnonzero(eligible)
        scores = request.reading(self.name)(rows)["score"]
        # A network that knows nothing of this reader, or of a post, gives exactly 0.
        return rows[best(scores, self.quota, scores != 0)] if len(rows) else NO_ROWS
