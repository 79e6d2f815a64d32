from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from recommender.context.context import RankingContext
from recommender.context.user_models import UserModels
from recommender.pipeline.pipeline import Pipeline
from recommender.pipeline.reasons import with_reasons
from recommender.pipeline.trace import Trace
from recommender.state.reader import ReaderState
from recommender.state.store import FeatureStore
from winnow.domain.cards import Recommendation
from winnow.domain.phrases import phrase_key


@dataclass(frozen=True)
class FeedPolicy:
    """A pipeline with the models that it reads. Its name is logged with every card."""

    name: str
    user_models: UserModels
    pipeline: Pipeline
    observe: Callable[[Trace], None] = lambda trace: None
    """Is given the trace of every card."""

    def context(
        self, state: FeatureStore, reader: ReaderState, now: datetime, random: np.random.Generator
    ) -> RankingContext:
        return RankingContext(state, reader, now, random, self.user_models)

    def pick(self, context: RankingContext) -> Recommendation | None:
        self.observe(trace := self.pipeline.run(context))
        return with_reasons(context, trace.card, self.name) if trace.card else None

    def page(self, context: RankingContext, count: int) -> list[Recommendation]:
        """The cards that the feed would bring if none were answered."""
        reader = replace(context.reader, seen=dict(context.reader.seen))
        picks: list[Recommendation] = []
        while len(picks) < count and (pick := self.pick(replace(context, reader=reader))):
            reader.seen[pick.post_id] = pick.interest and phrase_key(pick.interest)
            picks.append(pick)
        return picks
