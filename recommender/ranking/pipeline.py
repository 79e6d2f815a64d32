"""The kinds of stage, and the straight line that runs them."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from domain.verdicts import Stage
from recommender.arrays import NO_ROWS, Floats, Mask, Rows
from recommender.ranking.candidates import Candidates
from recommender.ranking.request import Request

log = logging.getLogger(__name__)


class Filter(Protocol):
    @property
    def stage(self) -> Stage: ...

    def rejects(self, request: Request, remaining: Mask) -> Mask:
        """Both masks cover the whole catalogue."""


class CandidateSource(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def quota(self) -> int: ...

    def propose(self, request: Request, eligible: Mask) -> Rows:
        """Best first."""


class Scorer(Protocol):
    def values(self, request: Request, rows: Rows) -> Floats: ...


class Cut(Protocol):
    def keep(self, request: Request, candidates: Candidates) -> Rows:
        """Positions among the candidates."""


class Adjuster(Protocol):
    def adjust(self, request: Request, candidates: Candidates) -> Candidates: ...


class Selector(Protocol):
    def contenders(self, request: Request, candidates: Candidates) -> Mask:
        """Those that could be chosen, whatever their values. The rest need no ranking."""

    def choose(self, request: Request, candidates: Candidates) -> int: ...


@dataclass(frozen=True)
class Pipeline:
    """Chooses one card. Whatever makes a run of cards varied works from those already shown.

    Most filters come first: they are masks over the catalogue and cost next to nothing, and this
    way no source spends its quota on posts that would be dropped.
    """

    filters: Sequence[Filter]
    sources: Sequence[CandidateSource]
    light: Scorer
    cut: Cut
    late_filters: Sequence[Filter]
    final: Scorer
    slate: Sequence[Adjuster]
    selector: Selector

    def next(self, request: Request) -> Candidates | None:
        eligible = self.eligible(request)
        while len(pool := self.retrieve(request, eligible)):
            shortlist = self.shortlist(request, pool[self.selector.contenders(request, pool)])
            if len(passed := self.screen(request, shortlist)):
                ranked = self.rank(request, passed)
                return ranked[np.array([self.selector.choose(request, ranked)])]
            eligible[shortlist.rows] = False
        return None

    def eligible(self, request: Request) -> Mask:
        remaining = np.ones(len(request.catalogue), bool)
        for _, dropped in rejections(self.filters, request, remaining):
            remaining = remaining & ~dropped
        return remaining

    def proposals(self, request: Request, eligible: Mask) -> dict[str, Rows]:
        return {source.name: _proposal(source, request, eligible) for source in self.sources}

    def retrieve(self, request: Request, eligible: Mask) -> Candidates:
        return Candidates.merged(self.proposals(request, eligible))

    def shortlist(self, request: Request, candidates: Candidates) -> Candidates:
        if not len(candidates):
            return candidates
        candidates = candidates.valued(self.light.values(request, candidates.rows))
        return candidates[self.cut.keep(request, candidates)]

    def screen(self, request: Request, candidates: Candidates) -> Candidates:
        for _, dropped in rejections(self.late_filters, request, request.mask(candidates.rows)):
            candidates = candidates[~dropped[candidates.rows]]
        return candidates

    def rank(self, request: Request, candidates: Candidates) -> Candidates:
        candidates = candidates.valued(self.final.values(request, candidates.rows))
        for stage in self.slate:
            candidates = stage.adjust(request, candidates)
        return candidates


def rejections(
    filters: Sequence[Filter], request: Request, remaining: Mask
) -> Iterator[tuple[Stage, Mask]]:
    """What each filter drops of what the earlier ones left.

    A filter that fails raises: going on without it could show what must stay hidden.
    """
    for one in filters:
        if remaining.any():
            dropped = remaining & one.rejects(request, remaining)
            remaining = remaining & ~dropped
            yield one.stage, dropped


def _proposal(source: CandidateSource, request: Request, eligible: Mask) -> Rows:
    try:
        return source.propose(request, eligible) if eligible.any() else NO_ROWS
    except Exception:
        log.exception("Skipped the candidate source %s", source.name)
        return NO_ROWS
