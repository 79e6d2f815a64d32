"""Judges the stages that a replay bypasses: the candidate sources and the light ranker."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

import numpy as np

from domain.events import Action, Event
from recommender.arrays import best
from recommender.evaluation.metrics import DEPTH
from recommender.evaluation.results import Measurement
from recommender.ranking.feed import SHORTLIST
from recommender.ranking.pipeline import Pipeline
from recommender.ranking.request import Request
from recommender.training.trainer import newest_unseen

LATER = timedelta(days=1)
FIRST = 50


class Funnel:
    def __init__(self, pipeline: Pipeline, events: Sequence[Event]) -> None:
        self._pipeline = pipeline
        self._likes = defaultdict(list)
        for event in events:
            if event.action is Action.LIKE:
                self._likes[event.reader_id].append(event)
        self.sources: defaultdict[str, list[Measurement]] = defaultdict(list)
        self.light: list[Measurement] = []

    def observe(self, request: Request) -> None:
        self._observe_sources(request)
        self._observe_light_ranker(request)

    def _observe_sources(self, request: Request) -> None:
        pipeline, reader, now = self._pipeline, request.reader.id, request.now
        eligible = pipeline.eligible(request)
        later = (
            like.post_id or 0 for like in self._likes[reader] if now <= like.time < now + LATER
        )
        wanted = np.flatnonzero(request.mask(request.catalogue.rows(later)) & eligible)
        if not len(wanted):
            return
        proposals = {source.name: source.propose(request, eligible) for source in pipeline.sources}
        found = {name: np.isin(wanted, rows) for name, rows in proposals.items()}
        finders = np.sum(list(found.values()), axis=0)
        shortlist = pipeline.shortlist(request, pipeline.retrieve(request, eligible))
        results = {
            "all sources": {"recall": (finders > 0).mean()},
            "after the light ranker": {"recall": np.isin(wanted, shortlist.rows).mean()},
        }
        for name, rows in proposals.items():
            results[name] = {
                "recall": found[name].mean(),
                f"recall@{FIRST}": np.isin(wanted, rows[:FIRST]).mean(),
                "found by it alone": (found[name] & (finders == 1)).mean(),
            }
        for name, metrics in results.items():
            self.sources[name].append(Measurement(reader, (), metrics))

    def _observe_light_ranker(self, request: Request) -> None:
        pool = newest_unseen(request)
        if len(pool) > SHORTLIST:
            kept = best(self._pipeline.light.values(request, pool), SHORTLIST)
            top = best(self._pipeline.final.values(request, pool), DEPTH)
            metrics = {"top ten kept": float(np.isin(top, kept).mean()), "pool": len(pool)}
            self.light.append(Measurement(request.reader.id, (), metrics))
