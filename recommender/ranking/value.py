"""From predicted actions to one number.

Source: the weighted scorer in X's feed code (github.com/xai-org/x-algorithm, 2026).
"""

from collections.abc import Mapping

import numpy as np

from recommender.core.arrays import Floats

OFFSET = 0.001
TEMPERATURE = 0.15
"""Ties the two scales together: a rating higher by this much is e times the value."""


def weighted_sum(predictions: Mapping[str, Floats], weights: Mapping[str, float]) -> Floats:
    """A missing prediction counts as 0."""
    return np.asarray(sum(weights[action] * predictions[action] for action in predictions))


def with_offset(combined: Floats, weights: Mapping[str, float]) -> Floats:
    """X's offset keeps every score positive and in order, so a factor below 1 always demotes."""
    negative = -sum(weight for weight in weights.values() if weight < 0)
    total = sum(map(abs, weights.values()))
    if not total:
        return np.maximum(combined, 0)
    return np.where(combined < 0, OFFSET * (combined + negative) / total, combined + OFFSET)


def as_value(rating: Floats) -> Floats:
    return np.exp(rating / TEMPERATURE)


def from_value(value: Floats) -> Floats:
    return TEMPERATURE * np.log(np.maximum(value, np.finfo(float).tiny))
