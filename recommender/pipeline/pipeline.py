"""The kinds of stage, and the straight line that runs them."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import NO_ROWS, Floats, Mask, Rows
from recommender.pipeline.candidates import Candidates
from winnow.domain.explanations import DropReason

log = logging.getLogger(__name__)


class Filter(Protocol):
    @property
    def stage(self) -> DropReason: ...

    def rejects(self, context: RankingContext, remaining: Mask) -> Mask:
        """Both masks cover the whole catalogue."""


class Retriever(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def quota(self) -> int: ...

    def retrieve(self, context: RankingContext, eligible: Mask) -> Rows:
        """Best first."""


class Scorer(Protocol):
    def values(self, context: RankingContext, rows: Rows) -> Floats: ...


class Truncator(Protocol):
    def keep(self, context: RankingContext, candidates: Candidates) -> Rows:
        """Positions among the candidates."""


class Reranker(Protocol):
    def adjust(self, context: RankingContext, candidates: Candidates) -> Candidates: ...


class Selector(Protocol):
    def contenders(self, context: RankingContext, candidates: Candidates) -> Mask:
        """Those that could be chosen, whatever their values. The rest need no ranking."""

    def choose(self, context: RankingContext, candidates: Candidates) -> int: ...


@dataclass(frozen=True)
class Pipeline:
    """Chooses one card. Whatever makes a run of cards varied works from those already shown.

    Most filters come first: they are masks over the catalogue and cost next to nothing, and this
    way no source spends its quota on posts that would be dropped.
    """

    filters: Sequence[Filter]
    sources: Sequence[Retriever]
    light: Scorer
    cut: Truncator
    late_filters: Sequence[Filter]
    final: Scorer
    slate: Sequence[Reranker]
    selector: Selector

    def next(self, context: RankingContext) -> Candidates | None:
        eligible = self.eligible(context)
        while len(pool := self.retrieve(context, eligible)):
            shortlist = self.shortlist(context, pool[self.selector.contenders(context, pool)])
            if len(passed := self.screen(context, shortlist)):
                ranked = self.rank(context, passed)
                return ranked[np.array([self.selector.choose(context, ranked)])]
            eligible[shortlist.rows] = False
        return None

    def eligible(self, context: RankingContext) -> Mask:
        remaining = np.ones(len(context.catalogue), bool)
        for _, dropped in rejections(self.filters, context, remaining):
            remaining = remaining & ~dropped
        return remaining

    def proposals(self, context: RankingContext, eligible: Mask) -> dict[str, Rows]:
        return {source.name: _proposal(source, context, eligible) for source in self.sources}

    def retrieve(self, context: RankingContext, eligible: Mask) -> Candidates:
        return Candidates.merged(self.proposals(context, eligible))

    def shortlist(self, context: RankingContext, candidates: Candidates) -> Candidates:
        if not len(candidates):
            return candidates
        candidates = candidates.valued(self.light.values(context, candidates.rows))
        return candidates[self.cut.keep(context, candidates)]

    def screen(self, context: RankingContext, candidates: Candidates) -> Candidates:
        for _, dropped in rejections(
            self.late_filters, context, context.catalogue.mask(candidates.rows)
        ):
            candidates = candidates[~dropped[candidates.rows]]
        return candidates

    def rank(self, context: RankingContext, candidates: Candidates) -> Candidates:
        candidates = candidates.valued(self.final.values(context, candidates.rows))
        for stage in self.slate:
            candidates = stage.adjust(context, candidates)
        return candidates


def rejections(
    filters: Sequence[Filter], context: RankingContext, remaining: Mask
) -> Iterator[tuple[DropReason, Mask]]:
    """What each filter drops of what the earlier ones left.

    A filter that fails raises: going on without it could show what must stay hidden.
    """
    for one in filters:
        if remaining.any():
            dropped = remaining & one.rejects(context, remaining)
            remaining = remaining & ~dropped
            yield one.stage, dropped


def _proposal(source: Retriever, context: RankingContext, eligible: Mask) -> Rows:
    try:
        return source.retrieve(context, eligible) if eligible.any() else NO_ROWS
    except Exception:
        log.exception("Skipped the candidate source %s", source.name)
        return NO_ROWS
