from dataclasses import dataclass

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import NO_ROWS, Mask, Rows, top_k


@dataclass(frozen=True)
class NeuralRetriever:
    """The best posts by a trained network."""

    name: str
    quota: int

    def retrieve(self, context: RankingContext, eligible: Mask) -> Rows:
        rows = np.flatnonzero(eligible)
        scores = context.network_scores(self.name)(rows)["score"]
        # A network that knows nothing of this reader, or of a post, gives exactly 0.
        return rows[top_k(scores, self.quota, scores != 0)] if len(rows) else NO_ROWS
