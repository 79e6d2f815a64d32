"""One reader's taste as a Gaussian process on how their ratings differ from what their typed
interests predict. It needs no training run, and knows where it is unsure."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.sparse import csr_array

from recommender.core.arrays import EPSILON, Floats, Integers, LazyScores, Rows
from recommender.state.catalogue import Catalogue
from recommender.state.engagement import RATING
from recommender.state.recent_feedback import RecentFeedback

BAG_VARIANCE, SOURCE_VARIANCE, OFFSET_VARIANCE = 2.0, 0.3, 0.5  # The vectors' variance is 1.
PRIOR_VARIANCE = 1 + BAG_VARIANCE + SOURCE_VARIANCE + OFFSET_VARIANCE
NOISE = np.array([2.0, 2.0, 8.0])  # By `Feedback`: a skip says little.


class GaussianProcess:
    def __init__(self, catalogue: Catalogue, history: RecentFeedback, expected: Floats) -> None:
        """`expected` is the prior mean at each answered post."""
        self._catalogue = catalogue
        self._vectors, self._bags, self._sources = known = _described(catalogue, history.rows)
        covariance = self._kernel(*known)
        # An old answer fades by counting as a noisier observation.
        noise = NOISE[history.answers] / np.maximum(history.freshness, EPSILON)
        covariance[np.diag_indices(len(history))] += noise
        self._factor = cholesky(covariance, lower=True, overwrite_a=True, check_finite=False)
        surprise = (RATING[history.answers] - expected).astype(np.float32)
        weights = cho_solve((self._factor, True), surprise, check_finite=False)
        # Not a method, or the two would hold each other until the next collection of garbage.
        self.mean = LazyScores(_posterior_mean(catalogue, *known, weights), len(catalogue))

    def deviation(self, rows: Rows) -> Floats:
        """The posterior standard deviation."""
        posts = _described(self._catalogue, rows)
        explained = solve_triangular(self._factor, self._kernel(*posts), lower=True)
        return np.sqrt(np.maximum(PRIOR_VARIANCE - (explained**2).sum(axis=0), 0))

    def _kernel(self, vectors: Floats, bags: csr_array, sources: Integers) -> Floats:
        kernel = self._vectors @ vectors.T
        kernel += BAG_VARIANCE * (self._bags @ bags.T).toarray()
        kernel += np.float32(SOURCE_VARIANCE) * (self._sources[:, None] == sources)
        kernel += OFFSET_VARIANCE
        return kernel


def _described(catalogue: Catalogue, rows: Rows) -> tuple[Floats, csr_array, Integers]:
    return catalogue.space.vectors[rows], catalogue.words.bags(rows), catalogue.source_ids[rows]


def _posterior_mean(
    catalogue: Catalogue, vectors: Floats, bags: csr_array, sources: Integers, weights: Floats
) -> Callable[[Rows | None], Floats]:
    """Less the prior, and in primal form: many ratings cost no more than one.

    The constant term is left out. It absorbs how generous the reader is, and ranks nothing.
    """
    space, direction = catalogue.space, weights @ vectors
    words = BAG_VARIANCE * (weights @ bags)

    def mean(rows: Rows | None) -> Floats:
        chosen = slice(None) if rows is None else rows
        own = catalogue.source_ids[chosen]
        by_source = SOURCE_VARIANCE * np.bincount(sources, weights, own.max(initial=0) + 1)
        (meaning,) = space.cosines(direction[None], rows)
        return meaning + catalogue.words.bags(chosen) @ words + by_source[own]

    return mean
