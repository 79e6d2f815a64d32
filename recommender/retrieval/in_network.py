from dataclasses import dataclass

from recommender.context.context import RankingContext
from recommender.core.arrays import Mask, Rows, top_k


@dataclass(frozen=True)
class InNetwork:
    """X's Thunder: the newest posts of the sources that the reader added or follows."""

    name = "followed"
    quota: int

    def retrieve(self, context: RankingContext, eligible: Mask) -> Rows:
        return top_k(context.catalogue.published, self.quota, eligible & context.posts.in_network)
