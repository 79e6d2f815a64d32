"""Interest capsules: a vector for each cluster of a reader's liked posts.

Source: Li et al. (2019), "Multi-Interest Network with Dynamic Routing for Recommendation at Tmall",
arXiv:1904.08030. The Markov and max-min starts and the hard routing follow the article on MIND at
360 (see docs/methods.md).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from recommender.core.arrays import Floats, Rows, l2_normalize


@dataclass(frozen=True)
class CapsuleConfig:
    """Cosines are in units of the catalogue's spread, so that they suit any encoder."""

    max_capsules: int = 8
    routing_rounds: int = 3
    neighbour_cosine: float = 1.5
    """From this cosine on, two likes are neighbours."""
    temperature: float = 1.0
    """Of the Markov chain's transitions."""


CAPSULES = CapsuleConfig()

Start = Callable[[Floats, float], Rows]
"""Chooses the items that capsules start from, given the items and the catalogue's spread."""


@dataclass(frozen=True)
class Capsules:
    """A reader's interest vectors, and which of them each liked post belongs to."""

    vectors: Floats
    owner: Rows
    """The capsule of each item."""


def find_capsules(items: Floats, spread: float, start: Start) -> Capsules:
    if not len(items):
        return Capsules(items, np.empty(0, np.intp))
    return hard_routing(items, items[start(items, spread)])


def markov_start(items: Floats, spread: float, config: CapsuleConfig = CAPSULES) -> Rows:
    """As many capsules as the history has dense spots. With none, single likes stand in."""
    peaks = density_peaks(items, config.temperature * spread, config.neighbour_cosine * spread)
    return peaks[: config.max_capsules] if len(peaks) else max_min_start(items, spread, config)


def max_min_start(items: Floats, spread: float, config: CapsuleConfig = CAPSULES) -> Rows:
    """Starts from the first item, then takes the farthest from all those chosen. The count is
    MIND's own: log₂ of the history's length."""
    chosen = [0]
    nearest = items @ items[0]
    for _ in range(min(int(np.log2(len(items))), config.max_capsules) - 1):
        chosen.append(int(nearest.argmin()))
        nearest = np.maximum(nearest, items @ items[chosen[-1]])
    return np.array(chosen, np.intp)


def steady_state(cosines: Floats, temperature: float) -> Floats:
    """Of the Markov chain over exp((cos − 1)/τ). The weights are symmetric, so it is proportional
    to each item's degree and needs no iteration."""
    weights = np.exp((cosines.astype(np.float64) - 1) / temperature)
    np.fill_diagonal(weights, 0)
    degree = weights.sum(axis=0)
    return len(degree) * degree / (degree.sum() or 1)


def density_peaks(items: Floats, temperature: float, neighbour_cosine: float) -> Rows:
    """Items with a neighbour and none denser than themselves, most neighbours first."""
    cosines = items @ items.T
    is_neighbour = (cosines >= neighbour_cosine) | np.eye(len(items), dtype=bool)
    # argmax gives a tie to the first, so two identical posts do not both become capsules.
    densest = np.where(is_neighbour, steady_state(cosines, temperature), -1).argmax(axis=1)
    neighbours = is_neighbour.sum(axis=1)
    peaks = np.flatnonzero((densest == np.arange(len(items))) & (neighbours > 1))
    return peaks[np.argsort(-neighbours[peaks], kind="stable")]


def hard_routing(items: Floats, capsules: Floats, config: CapsuleConfig = CAPSULES) -> Capsules:
    """Each item goes to its best capsule only. Its weight stops at zero, or an outlier would push
    the capsule away."""
    for _ in range(config.routing_rounds):
        agreement = capsules @ items.T
        is_best = np.arange(len(capsules))[:, None] == agreement.argmax(axis=0)
        weights = np.maximum(agreement, 0) * is_best
        if weights.any():
            capsules = l2_normalize(weights[weights.any(axis=1)] @ items)
    return Capsules(capsules, (capsules @ items.T).argmax(axis=0))
