"""What one run of the pipeline did. `/why` and the metrics read it."""

from dataclasses import dataclass, field
from time import perf_counter

import numpy as np

from recommender.core.arrays import Mask
from recommender.pipeline.candidates import Candidates
from winnow.domain.explanations import DropReason


@dataclass(frozen=True)
class StageTrace:
    """What one stage did. The masks have a place for every post of the catalogue."""

    name: str
    reason: DropReason
    received: Mask
    kept: Mask
    seconds: float

    @property
    def dropped(self) -> Mask:
        return self.received & ~self.kept

    @property
    def counts(self) -> tuple[int, int]:
        """How many posts went in, and how many came out."""
        return int(np.count_nonzero(self.received)), int(np.count_nonzero(self.kept))


@dataclass
class Trace:
    """The stages in the order in which they ran, and their result."""

    stages: list[StageTrace] = field(default_factory=list)
    ranked: Candidates | None = None
    """The posts that reached the last stage, with their final values."""
    card: Candidates | None = None
    """The one that was chosen."""
    _lap_started: float = field(default_factory=perf_counter)

    def record(self, name: str, reason: DropReason, received: Mask, kept: Mask) -> Mask:
        """Notes a stage that has run since the last one ended, and returns what it kept."""
        started, self._lap_started = self._lap_started, perf_counter()
        self.stages.append(StageTrace(name, reason, received, kept, self._lap_started - started))
        return kept

    def drop_reason(self, row: int) -> DropReason:
        """When a whole shortlist is dropped, retrieval runs again, so the last word counts."""
        reached = (stage for stage in reversed(self.stages) if stage.received[row])
        return next(reached).reason
