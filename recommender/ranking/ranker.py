from dataclasses import dataclass
from datetime import datetime

import numpy as np

from domain.cards import Pick
from recommender.ranking.motives import explained_pick
from recommender.ranking.pipeline import Pipeline
from recommender.ranking.request import Request, Understanding
from recommender.state.fold import State
from recommender.state.reader import ReaderState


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

    def pick(self, request: Request) -> Pick | None:
        card = self.pipeline.next(request)
        return explained_pick(request, card, self.name) if card else None
