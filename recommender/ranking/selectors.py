import numpy as np

from recommender.arrays import Rows, best
from recommender.ranking import lanes
from recommender.ranking.pipeline import Candidates
from recommender.ranking.request import Request


class TopScores:
    def select(self, request: Request, candidates: Candidates, size: int) -> Rows:
        return best(candidates.scores, size)


class FairTurns:
    """The best post of the lane whose turn it is, and one post a story."""

    def select(self, request: Request, candidates: Candidates, size: int) -> Rows:
        lane_of = lanes.lanes_of(request, candidates.rows)
        share, turns = lanes.shares(request, candidates.rows), lanes.recent_turns(request)
        stories = request.catalogue.stories[candidates.rows]
        left = np.ones(len(candidates), bool)
        chosen: list[int] = []
        while len(chosen) < size and left.any():
            is_open = np.zeros(len(share), bool)
            is_open[lane_of[left]] = True
            lane = lanes.sainte_lague(share, turns, is_open)
            turns[lane] += 1
            chosen += best(candidates.scores, 1, left & (lane_of % len(share) == lane)).tolist()
            left &= stories != stories[chosen[-1]]
        return np.array(chosen, np.intp)
