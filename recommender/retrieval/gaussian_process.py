from dataclasses import dataclass

from recommender.context.context import RankingContext
from recommender.core.arrays import NO_ROWS, Mask, Rows, top_k


@dataclass(frozen=True)
class GaussianProcessRetriever:
    """What the reader's ratings point to. Unlike capsules, it also steers away from dislikes."""

    name = "taste"
    quota: int

    def retrieve(self, context: RankingContext, eligible: Mask) -> Rows:
        if not len(context.profile.history):
            return NO_ROWS
        return top_k(context.profile.taste.mean(), self.quota, eligible)
