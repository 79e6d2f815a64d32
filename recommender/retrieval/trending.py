from dataclasses import dataclass

from recommender.context.context import RankingContext
from recommender.core.arrays import Mask, Rows, top_k
from recommender.state.engagement import Feedback

FEWEST_LIKES = 2


@dataclass(frozen=True)
class Trending:
    """What other readers have been liking today."""

    name = "trending"
    quota: int

    def retrieve(self, context: RankingContext, eligible: Mask) -> Rows:
        counts = context.crowd.engagement.by_post
        trend_score = counts.trend_score(context.now.timestamp())
        is_trending = (counts.totals[:, Feedback.LIKE] >= FEWEST_LIKES) & (trend_score > 0)
        return top_k(trend_score, self.quota, eligible & is_trending)
