from dataclasses import dataclass

from recommender.context.context import RankingContext
from recommender.core.arrays import Mask, top_k
from recommender.core.dpp import greedy_dpp
from recommender.pipeline.buckets import buckets_of, whose_turn
from recommender.pipeline.candidates import Candidates
from recommender.pipeline.reranking import ColdStartBoost

DPP_POOL = 150
PINNED_CARDS = 5


@dataclass(frozen=True)
class ProportionalBlender:
    """From the bucket whose turn it is, the post that is both good and unlike the last cards."""

    theta: float

    def contenders(self, context: RankingContext, candidates: Candidates) -> Mask:
        buckets = buckets_of(context, candidates)
        return buckets == whose_turn(context, candidates, buckets)

    def choose(self, context: RankingContext, candidates: Candidates) -> int:
        if (is_lifted := candidates.marked(ColdStartBoost.name)).any():
            return int(is_lifted.argmax())
        pool = top_k(candidates.values, DPP_POOL)
        vectors = context.catalogue.space.vectors
        pinned = vectors[context.posts.last_cards(PINNED_CARDS)]
        picks = greedy_dpp(
            candidates.values[pool], vectors[candidates.rows[pool]], pinned, 1, self.theta
        )
        return int(pool[picks[0] if picks else 0])
