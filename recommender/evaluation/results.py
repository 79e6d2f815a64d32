"""Measurements, and their means with bootstrap intervals."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from recommender.state.reader import ReaderState

RESAMPLES = 1000
EVERYONE = "all"
SHORT_INTEREST_WORDS = 2
MANY_RATINGS = 20


class Estimate(NamedTuple):
    """A mean with its bootstrap interval."""

    mean: float
    low: float
    high: float
    """The bounds of a 95% interval."""


@dataclass(frozen=True, slots=True)
class Measurement:
    """One reader, or one of their requests, under one variant."""

    reader: int
    segments: tuple[str, ...]
    metrics: dict[str, float]


@dataclass(frozen=True)
class Line:
    """A table's row: one variant's metrics for one segment of readers."""

    variant: str
    segment: str
    count: int
    metrics: dict[str, Estimate]


@dataclass(frozen=True)
class Table:
    """The results of one protocol, with a sentence on how they were measured."""

    name: str
    method: str
    lines: list[Line]
    curves: dict[str, list[float]] = field(default_factory=dict)


def segments_of(reader: ReaderState) -> tuple[str, str]:
    interests = list(reader.preferences.interests.values())
    if len(interests) == 1:
        is_short = len(interests[0].split()) <= SHORT_INTEREST_WORDS
        typed = "one short interest" if is_short else "one long interest"
    else:
        typed = "several interests" if interests else "no interests"
    return typed, "many ratings" if len(reader.ratings) >= MANY_RATINGS else "few ratings"


def estimate(values: Sequence[float], readers: Sequence[int], seed: int = 0) -> Estimate:
    """Resamples whole readers, since one reader's requests are not independent."""
    _, cluster = np.unique(readers, return_inverse=True)
    sums, counts = np.bincount(cluster, values), np.bincount(cluster)
    random = np.random.default_rng(seed)
    draws = (random.integers(len(sums), size=len(sums)) for _ in range(RESAMPLES))
    means = [sums[draw].sum() / counts[draw].sum() for draw in draws]
    low, high = np.quantile(means, [0.025, 0.975])
    return Estimate(float(sums.sum() / counts.sum()), float(low), float(high))


def summarise(
    by_variant: Mapping[str, Sequence[Measurement]], seed: int, paired: str | None = None
) -> list[Line]:
    """A line for each variant and segment. With `paired`, each variant's lead over the first in
    that metric is estimated on the same readers, which is far tighter than two intervals."""
    reference = next(iter(by_variant.values()), [])
    lines = []
    for variant, measurements in by_variant.items():
        if paired and measurements is not reference:
            # A variant may apply to only some samples of the audience.
            readers = {one.reader for one in measurements}
            same = (one for one in reference if one.reader in readers)
            measurements = [
                _with_lead(m, r, paired) for m, r in zip(measurements, same, strict=True)
            ]
        by_segment = defaultdict(list)
        for measurement in measurements:
            for segment in (EVERYONE, *measurement.segments):
                by_segment[segment].append(measurement)
        lines += [
            Line(variant, segment, len(group), _estimates(group, seed))
            for segment, group in by_segment.items()
            if segment == EVERYONE or len(group) < len(measurements)
        ]
    return sorted(lines, key=lambda line: (line.segment != EVERYONE, line.segment))


def _with_lead(one: Measurement, reference: Measurement, metric: str) -> Measurement:
    lead = {f"Δ {metric}": one.metrics[metric] - reference.metrics[metric]}
    return Measurement(one.reader, one.segments, one.metrics | lead)


def _estimates(group: Iterable[Measurement], seed: int) -> dict[str, Estimate]:
    values, readers = defaultdict(list), defaultdict(list)
    for measurement in group:
        for name, value in measurement.metrics.items():
            values[name].append(value)
            readers[name].append(measurement.reader)
    return {name: estimate(values[name], readers[name], seed) for name in values}
