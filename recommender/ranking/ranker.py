from dataclasses import dataclass
from datetime import datetime

import numpy as np

from domain.cards import Motive, Pick
from recommender.ranking import lanes
from recommender.ranking.pipeline import Candidates, Pipeline
from recommender.ranking.request import Request, Understanding
from recommender.state.fold import State
from recommender.state.reader import ReaderState

LIKED_ENOUGH = 0.1
"""The taste from which "like posts you liked" is a true reason."""


@dataclass(frozen=True)
class Ranker:
    """A whole way of ranking. Its name is logged with every card."""

    name: str
    understanding: Understanding
    pipeline: Pipeline

    def request(
        self, state: State, reader: ReaderState, now: datetime, random: np.random.Generator
    ) -> Request:
        return Request(state, reader, now, random, self.understanding)

    def picks(self, request: Request, size: int) -> list[Pick]:
        slate = self.pipeline.run(request, size)
        return [self._pick(request, slate[np.array([place])]) for place in range(len(slate))]

    def _pick(self, request: Request, card: Candidates) -> Pick:
        (row,), (lane,) = card.rows, lanes.lanes_of(request, card.rows)
        phrase = None
        if lane != lanes.GENERAL:
            interest = request.interests[lane]
            phrase = interest.phrase
            has_sure_posts = (interest.matches & ~request.seen).any()
            motive = Motive.INTEREST if has_sure_posts else Motive.NEAR_INTEREST
        elif len(request.liked) and request.taste.shift(card.rows)[0] > LIKED_ENOUGH:
            motive = Motive.LIKES
        elif len(request.ratings.rows) and not request.interests:
            motive = Motive.EXPLORATION
        else:
            motive = Motive.FRESH
        source = self.pipeline.sources[card.origins[0]].name
        return Pick(int(request.catalogue.post_ids[row]), motive, phrase, source, self.name)
