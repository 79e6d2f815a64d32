from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class GateOutcome(StrEnum):
    """How a training run ended."""

    TOO_LITTLE_DATA = "too_little_data"
    NOT_BETTER = "not_better"
    PROMOTED = "promoted"


@dataclass(frozen=True, slots=True)
class GateResult:
    """A new model against the serving ranker, on events later than either was trained on."""

    outcome: GateOutcome
    examples: int
    sittings: int = 0
    """Held-out reader-days with differing answers; each is one paired measurement."""
    challenger: float | None = None
    """The share of such pairs of answers that it puts in the right order."""
    incumbent: float | None = None
    margin: float | None = None
    """The lead that noise alone could give."""


@dataclass(frozen=True, slots=True)
class Admission:
    """Whether a network added anything to all else that serves, in each role that it can fill."""

    as_feature: GateResult
    as_source: GateResult | None
    """Its figures are shares of later likes found, and not of pairs."""


def feature_names(admissions: Mapping[str, Admission]) -> list[str]:
    return [name for name, one in admissions.items() if _has_passed(one.as_feature)]


def retriever_names(admissions: Mapping[str, Admission]) -> list[str]:
    return [name for name, one in admissions.items() if _has_passed(one.as_source)]


def _has_passed(trial: GateResult | None) -> bool:
    return trial is not None and trial.outcome is GateOutcome.PROMOTED


@dataclass(frozen=True, slots=True)
class ModelVersion:
    """One training run's model, and whether it serves."""

    id: int
    created_at: datetime
    trial: GateResult
    is_serving: bool
    was_rolled_back: bool
    has_weights: bool
    """A promoted one has, until it is too old or a reader whom it learned from is forgotten."""
    networks: Mapping[str, Admission]
    """Empty if none were trained."""
