from dataclasses import dataclass

from recommender.arrays import Mask, best
from recommender.ranking.candidates import Candidates
from recommender.ranking.dpp import greedy_dpp
from recommender.ranking.lanes import lanes_of, whose_turn
from recommender.ranking.request import Request
from recommender.ranking.slate import LittleSeenBoost

DPP_POOL = 150
PINNED_CARDS = 5


@dataclass(frozen=True)
class FairTurns:
    """From the lane whose turn it is, the post that is both good and unlike the last cards."""

    theta: float

    def contenders(self, request: Request, candidates: Candidates) -> Mask:
        lanes = lanes_of(request, candidates)
        return lanes == whose_turn(request, candidates, lanes)

    def choose(self, request: Request, candidates: Candidates) -> int:
        if (is_lifted := candidates.marked(LittleSeenBoost.name)).any():
            return int(is_lifted.argmax())
        pool = best(candidates.values, DPP_POOL)
        vectors = request.catalogue.space.vectors
        pinned = vectors[request.last_cards(PINNED_CARDS)]
        picks = greedy_dpp(
            candidates.values[pool], vectors[candidates.rows[pool]], pinned, 1, self.theta
        )
        return int(pool[picks[0] if picks else 0])
