"""Measures the stages that a replay bypasses: the candidate sources and the light ranker."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import top_k
from recommender.evaluation.metrics import DEPTH
from recommender.evaluation.results import Measurement
from recommender.pipeline.candidates import Candidates
from recommender.pipeline.default import SHORTLIST
from recommender.pipeline.pipeline import Pipeline
from recommender.training.dataset_builder import newest_unseen
from recommender.training.retrieval_recall import FIRST, LaterLikes
from winnow.domain.events import Event


class Funnel:
    """Collects, request by request, the recall of each source and of the light ranker."""

    def __init__(self, pipeline: Pipeline, events: Sequence[Event]) -> None:
        self._pipeline = pipeline
        self._later_likes = LaterLikes(events)
        self.sources: defaultdict[str, list[Measurement]] = defaultdict(list)
        self.light: list[Measurement] = []

    def observe(self, context: RankingContext) -> None:
        self._observe_sources(context)
        self._observe_light_ranker(context)

    def _observe_sources(self, context: RankingContext) -> None:
        pipeline, reader = self._pipeline, context.reader.id
        if not (retrieval := self._later_likes.retrieval(pipeline, context)):
            return
        proposals, wanted = retrieval.proposals, retrieval.wanted
        found = {name: np.isin(wanted, rows) for name, rows in proposals.items()}
        finders = np.sum(list(found.values()), axis=0)
        shortlist = pipeline.shortlist(context, Candidates.merged(proposals))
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

    def _observe_light_ranker(self, context: RankingContext) -> None:
        pool = newest_unseen(context)
        if len(pool) > SHORTLIST:
            kept = top_k(self._pipeline.light.values(context, pool), SHORTLIST)
            top = top_k(self._pipeline.final.values(context, pool), DEPTH)
            metrics = {"top ten kept": float(np.isin(top, kept).mean()), "pool": len(pool)}
            self.light.append(Measurement(context.reader.id, (), metrics))
