from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from domain.cards import Pick
from domain.phrases import phrase_key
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

    def page(self, request: Request, count: int) -> list[Pick]:
        """The cards that the feed would bring if none were answered."""
        reader, picks = replace(request.reader, seen=dict(request.reader.seen)), list[Pick]()
        while len(picks) < count and (pick := self.pick(replace(request, reader=reader))):
            reader.seen[pick.post_id] = pick.interest and phrase_key(pick.interest)
            picks.append(pick)
        return picks
