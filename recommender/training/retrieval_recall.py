"""Candidate sources are judged by how many of a reader's later likes they find."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import Rows
from recommender.pipeline.pipeline import Pipeline
from winnow.domain.events import Action, Event

LATER = timedelta(days=1)
FIRST = 50


@dataclass(frozen=True)
class Retrieval:
    """What each source proposed for a request, best first, and what the reader went on to like."""

    proposals: Mapping[str, Rows]
    wanted: Rows

    def recall(self, quotas: Mapping[str, int]) -> float:
        pool = np.concatenate([self.proposals[name][:quota] for name, quota in quotas.items()])
        return float(np.isin(self.wanted, pool).mean())


class LaterLikes:
    """The ground truth for candidate sources: what each reader liked in the following day."""

    def __init__(self, events: Sequence[Event]) -> None:
        self._likes = defaultdict(list)
        for event in events:
            if event.action is Action.LIKE:
                self._likes[event.reader_id].append(event)

    def retrieval(self, pipeline: Pipeline, context: RankingContext) -> Retrieval | None:
        """None if the reader liked nothing in the next day that the filters let through."""
        now, likes = context.now, self._likes[context.reader.id]
        later = context.catalogue.rows(e.post_id or 0 for e in likes if now <= e.time < now + LATER)
        if not len(later):
            return None
        eligible = pipeline.eligible(context)
        wanted = np.flatnonzero(context.catalogue.mask(later) & eligible)
        return Retrieval(pipeline.proposals(context, eligible), wanted) if len(wanted) else None
