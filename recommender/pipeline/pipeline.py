"""The kinds of stage, and the order in which they run."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import NO_ROWS, Floats, Mask, Rows
from recommender.pipeline.candidates import Candidates
from recommender.pipeline.trace import Trace
from winnow.domain.explanations import DropReason

log = logging.getLogger(__name__)


class Filter(Protocol):
    """Drops posts that the reader must not get."""

    @property
    def reason(self) -> DropReason:
        """What `/why` tells the reader about a post that it drops."""

    def rejects(self, context: RankingContext, remaining: Mask) -> Mask:
        """Both masks cover the whole catalogue."""


class Retriever(Protocol):
    """Proposes up to `quota` candidates."""

    @property
    def name(self) -> str: ...

    @property
    def quota(self) -> int: ...

    def retrieve(self, context: RankingContext, eligible: Mask) -> Rows:
        """Best first."""


class Scorer(Protocol):
    """Gives each candidate a positive value."""

    def values(self, context: RankingContext, rows: Rows) -> Floats: ...


class Truncator(Protocol):
    """Cuts the candidates down to a shortlist."""

    def keep(self, context: RankingContext, candidates: Candidates) -> Rows:
        """Positions among the candidates."""


class Reranker(Protocol):
    """Raises or lowers final values for reasons that the ranker does not see."""

    def adjust(self, context: RankingContext, candidates: Candidates) -> Candidates: ...


class Selector(Protocol):
    """Chooses the card."""

    def contenders(self, context: RankingContext, candidates: Candidates) -> Mask:
        """Those that could be chosen, whatever their values. The rest need no ranking."""

    def choose(self, context: RankingContext, candidates: Candidates) -> int: ...


@dataclass(frozen=True)
class Pipeline:
    """Chooses one card. Whatever makes a run of cards varied works from those already shown.

    Most filters come first: they are masks over the catalogue and cost next to nothing, and this
    way no retriever spends its quota on posts that would be dropped.
    """

    filters: Sequence[Filter]
    retrievers: Sequence[Retriever]
    light: Scorer
    truncator: Truncator
    late_filters: Sequence[Filter]
    final: Scorer
    rerankers: Sequence[Reranker]
    selector: Selector

    def run(self, context: RankingContext) -> Trace:
        trace, mask = Trace(), context.catalogue.mask
        eligible = self.eligible(context, trace)
        while eligible.any():
            pool = Candidates.merged(self.proposals(context, eligible))
            left = trace.record("retrieval", DropReason.NOT_RETRIEVED, eligible, mask(pool.rows))
            if not len(pool):
                break
            pool = pool[self.selector.contenders(context, pool)]
            left = trace.record("turn", DropReason.OTHER_TURN, left, mask(pool.rows))
            pool = self.shortlist(context, pool)
            left = trace.record("light_ranker", DropReason.LIGHT_RANKER, left, mask(pool.rows))
            if (passed := apply_filters(self.late_filters, context, left, trace)).any():
                trace.ranked = self._rank(context, pool[passed[pool.rows]])
                trace.record("final_ranker", DropReason.WAITING, passed, passed)
                trace.card = trace.ranked[np.array([self.selector.choose(context, trace.ranked)])]
                trace.record("selection", DropReason.WAITING, passed, mask(trace.card.rows))
                break
            eligible = eligible & ~left
        return trace

    def eligible(self, context: RankingContext, trace: Trace | None = None) -> Mask:
        """The posts that pass the early filters."""
        return apply_filters(self.filters, context, np.ones(len(context.catalogue), bool), trace)

    def proposals(self, context: RankingContext, eligible: Mask) -> dict[str, Rows]:
        return {one.name: _proposal(one, context, eligible) for one in self.retrievers}

    def shortlist(self, context: RankingContext, candidates: Candidates) -> Candidates:
        if not len(candidates):
            return candidates
        candidates = candidates.valued(self.light.values(context, candidates.rows))
        return candidates[self.truncator.keep(context, candidates)]

    def _rank(self, context: RankingContext, candidates: Candidates) -> Candidates:
        candidates = candidates.valued(self.final.values(context, candidates.rows))
        for reranker in self.rerankers:
            candidates = reranker.adjust(context, candidates)
        return candidates


def apply_filters(
    filters: Sequence[Filter], context: RankingContext, remaining: Mask, trace: Trace | None = None
) -> Mask:
    """A filter that fails raises: going on without it could show what must stay hidden."""
    trace = trace or Trace()
    for one in filters:
        if remaining.any():
            kept = remaining & ~one.rejects(context, remaining)
            remaining = trace.record(type(one).__name__, one.reason, remaining, kept)
    return remaining


def _proposal(retriever: Retriever, context: RankingContext, eligible: Mask) -> Rows:
    try:
        return retriever.retrieve(context, eligible) if eligible.any() else NO_ROWS
    except Exception:
        log.exception("Skipped the candidate source %s", retriever.name)
        return NO_ROWS
