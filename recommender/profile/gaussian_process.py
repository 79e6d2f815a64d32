"""One reader's taste as a Gaussian process on how their ratings differ from what their typed
interests predict. It needs no training run, and knows where it is unsure.

Source: Rasmussen and Williams (2006), "Gaussian Processes for Machine Learning". The kernel is
Winnow's own.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.sparse import csr_array

from recommender.core.arrays import EPSILON, Floats, Integers, LazyScores, Rows
from recommender.state.catalogue import Catalogue
from recommender.state.engagement import RATING
from recommender.state.recent_feedback import RecentFeedback

_Inputs = tuple[Floats, csr_array, Integers]
"""Some posts' text vectors, tf-idf vectors and sources."""


@dataclass(frozen=True)
class GaussianProcessConfig:
    """The variances of the kernel's terms, against 1 for the text vectors."""

    bag_variance: float = 2.0
    """Of the words that two posts share."""
    source_variance: float = 0.3
    offset_variance: float = 0.5
    noise: tuple[float, float, float] = (2.0, 2.0, 8.0)
    """Of a like, a dislike and a skip, which says little."""


class GaussianProcess:
    """The posterior over one reader's ratings. `mean` gives its difference from the prior."""

    config = GaussianProcessConfig()

    def __init__(self, catalogue: Catalogue, history: RecentFeedback, expected: Floats) -> None:
        """`expected` is the prior mean at each answered post."""
        self._catalogue = catalogue
        self._vectors, self._bags, self._sources = known = _kernel_inputs(catalogue, history.rows)
        covariance = self._kernel(*known)
        # An old answer fades by counting as a noisier observation.
        noise = np.take(self.config.noise, history.answers) / np.maximum(history.freshness, EPSILON)
        covariance[np.diag_indices(len(history))] += noise
        self._factor = cholesky(covariance, lower=True, overwrite_a=True, check_finite=False)
        surprise = (RATING[history.answers] - expected).astype(np.float32)
        weights = cho_solve((self._factor, True), surprise, check_finite=False)
        # Not a method, or the two would hold each other until the next collection of garbage.
        mean = _posterior_mean(self.config, catalogue, known, weights)
        self.mean = LazyScores(mean, len(catalogue))

    def std(self, rows: Rows) -> Floats:
        """The posterior standard deviation."""
        config, posts = self.config, _kernel_inputs(self._catalogue, rows)
        prior = 1 + config.bag_variance + config.source_variance + config.offset_variance
        explained = solve_triangular(self._factor, self._kernel(*posts), lower=True)
        return np.sqrt(np.maximum(prior - (explained**2).sum(axis=0), 0))

    def _kernel(self, vectors: Floats, bags: csr_array, sources: Integers) -> Floats:
        kernel = self._vectors @ vectors.T
        kernel += self.config.bag_variance * (self._bags @ bags.T).toarray()
        kernel += np.float32(self.config.source_variance) * (self._sources[:, None] == sources)
        kernel += self.config.offset_variance
        return kernel


def _kernel_inputs(catalogue: Catalogue, rows: Rows) -> _Inputs:
    return catalogue.space.vectors[rows], catalogue.words.bags(rows), catalogue.source_ids[rows]


def _posterior_mean(
    config: GaussianProcessConfig, catalogue: Catalogue, known: _Inputs, weights: Floats
) -> Callable[[Rows | None], Floats]:
    """Less the prior, and in primal form: many ratings cost no more than one.

    The constant term is left out. It absorbs how generous the reader is, and ranks nothing.
    """
    vectors, bags, sources = known
    direction, words = weights @ vectors, config.bag_variance * (weights @ bags)

    def mean(rows: Rows | None) -> Floats:
        chosen = slice(None) if rows is None else rows
        own = catalogue.source_ids[chosen]
        by_source = config.source_variance * np.bincount(sources, weights, own.max(initial=0) + 1)
        (meaning,) = catalogue.space.cosines(direction[None], rows)
        return meaning + catalogue.words.bags(chosen) @ words + by_source[own]

    return mean
