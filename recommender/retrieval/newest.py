from dataclasses import dataclass

from recommender.context.context import RankingContext
from recommender.core.arrays import Mask, Rows, top_k


@dataclass(frozen=True)
class Newest:
    """The newest eligible posts, which need no knowledge of the reader."""

    name = "newest"
    quota: int

    def retrieve(self, context: RankingContext, eligible: Mask) -> Rows:
        return top_k(context.catalogue.published, self.quota, eligible)
