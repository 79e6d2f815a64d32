"""Judges the stages that a replay bypasses: the candidate sources and the light ranker."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from domain.events import Event
from recommender.arrays import best
from recommender.evaluation.metrics import DEPTH
from recommender.evaluation.results import Measurement
from recommender.ranking.candidates import Candidates
from recommender.ranking.feed import SHORTLIST
from recommender.ranking.pipeline import Pipeline
from recommender.ranking.request import Request
from recommender.training.gathering import newest_unseen
from recommender.training.retrievals import FIRST, LaterLikes


class Funnel:
    def __init__(self, pipeline: Pipeline, events: Sequence[Event]) -> None:
        self._pipeline = pipeline
        self._later_likes = LaterLikes(events)
        self.sources: defaultdict[str, list[Measurement]] = defaultdict(list)
        self.light: list[Measurement] = []

    def observe(self, request: Request) -> None:
        self._observe_sources(request)
        self._observe_light_ranker(request)

    def _observe_sources(self, request: Request) -> None:
        pipeline, reader = self._pipeline, request.reader.id
        if not (retrieval := self._later_likes.retrieval(pipeline, request)):
            return
        proposals, wanted = retrieval.proposals, retrieval.wanted
        found = {name: np.isin(wanted, rows) for name, rows in proposals.items()}
        finders = np.sum(list(found.values()), axis=0)
        shortlist = pipeline.shortlist(request, Candidates.merged(proposals))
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
