"""The kinds of stage, and the straight line that runs them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from recommender.arrays import NO_ROWS, Floats, Integers, Mask, Rows
from recommender.ranking.request import Request

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Candidates:
    """A batch of posts, column by column."""

    rows: Rows
    origins: Integers
    """Which candidate source proposed each post first."""
    scores: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Rows | Mask) -> "Candidates":
        return Candidates(self.rows[chosen], self.origins[chosen], self.scores[chosen])


class Filter(Protocol):
    @property
    def reason(self) -> str: ...

    def rejects(self, request: Request, remaining: Mask) -> Mask:
        """Both masks cover the whole catalogue."""


class CandidateSource(Protocol):
    @property
    def name(self) -> str: ...

    def propose(self, request: Request, eligible: Mask) -> Rows: ...


class Scorer(Protocol):
    def score(self, request: Request, rows: Rows, so_far: Floats) -> Floats: ...


class Selector(Protocol):
    def select(self, request: Request, candidates: Candidates, size: int) -> Rows:
        """Positions among the candidates, in the order of showing."""


@dataclass(frozen=True)
class Pipeline:
    """Filters come first. They are masks over the catalogue and cost next to nothing, and this way
    no source spends its quota on posts that would be dropped."""

    filters: Sequence[Filter]
    sources: Sequence[CandidateSource]
    scorers: Sequence[Scorer]
    selector: Selector

    def run(self, request: Request, size: int) -> Candidates:
        candidates = self.retrieve(request, self.eligible(request))
        if not len(candidates):
            return candidates
        candidates = replace(candidates, scores=self.score(request, candidates.rows))
        return candidates[self.selector.select(request, candidates, size)]

    def eligible(self, request: Request) -> Mask:
        """A filter that fails raises: going on without it could show what must stay hidden."""
        remaining = np.ones(len(request.catalogue), bool)
        for stage in self.filters:
            if remaining.any():
                remaining &= ~stage.rejects(request, remaining)
        return remaining

    def retrieve(self, request: Request, eligible: Mask) -> Candidates:
        proposals = [self._proposal(source, request, eligible) for source in self.sources]
        origins = np.repeat(np.arange(len(proposals)), [len(rows) for rows in proposals])
        rows, first = np.unique(np.concatenate(proposals), return_index=True)
        return Candidates(rows, origins[first], np.zeros(len(rows)))

    def score(self, request: Request, rows: Rows) -> Floats:
        scores: Floats = np.zeros(len(rows))
        for scorer in self.scorers:
            scores = scorer.score(request, rows, scores)
        return scores

    @staticmethod
    def _proposal(source: CandidateSource, request: Request, eligible: Mask) -> Rows:
        try:
            return source.propose(request, eligible) if eligible.any() else NO_ROWS
        except Exception:
            log.exception("Skipped the candidate source %s", source.name)
            return NO_ROWS
