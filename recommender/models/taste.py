"""One reader's taste as a Gaussian process on how their ratings differ from what their typed
interests predict. It needs no training run, and knows where it is unsure."""

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.sparse import csr_array

from recommender.arrays import EPSILON, Floats, Integers, Rows
from recommender.state.catalogue import Catalogue
from recommender.state.engagement import RATING
from recommender.state.history import History

BAG_VARIANCE, SOURCE_VARIANCE, OFFSET_VARIANCE = 2.0, 0.3, 0.5  # The vectors' variance is 1.
PRIOR_VARIANCE = 1 + BAG_VARIANCE + SOURCE_VARIANCE + OFFSET_VARIANCE
NOISE = np.array([2.0, 2.0, 8.0])  # By Answer: a skip says little.


class Taste:
    def __init__(self, catalogue: Catalogue, history: History, expected: Floats) -> None:
        """`expected` is the prior mean at each answered post."""
        self._catalogue = catalogue
        self._vectors = catalogue.space.vectors[history.rows]
        self._bags = catalogue.words.bags(history.rows)
        self._sources = catalogue.source_ids[history.rows]
        covariance = self._kernel(self._vectors, self._bags, self._sources)
        # An old answer fades by counting as a noisier observation.
        noise = NOISE[history.answers] / np.maximum(history.freshness, EPSILON)
        covariance[np.diag_indices(len(history))] += noise
        self._factor = cholesky(covariance, lower=True, overwrite_a=True, check_finite=False)
        surprise = (RATING[history.answers] - expected).astype(np.float32)
        self._weights = cho_solve((self._factor, True), surprise, check_finite=False)

    def shift(self, rows: Rows | slice = slice(None)) -> Floats:
        """The posterior mean less the prior, in primal form: many ratings cost no more than one.

        The constant term is left out. It absorbs how generous the reader is, and ranks nothing.
        """
        catalogue, weights = self._catalogue, self._weights
        sources = catalogue.source_ids[rows]
        by_source = np.bincount(self._sources, weights, sources.max(initial=0) + 1)
        return (
            catalogue.space.vectors[rows] @ (weights @ self._vectors)
            + BAG_VARIANCE * (catalogue.words.bags(rows) @ (weights @ self._bags))
            + SOURCE_VARIANCE * by_source[sources]
        )

    def deviation(self, rows: Rows) -> Floats:
        """The posterior standard deviation."""
        catalogue = self._catalogue
        posts = (
            catalogue.space.vectors[rows],
            catalogue.words.bags(rows),
            catalogue.source_ids[rows],
        )
        explained = solve_triangular(self._factor, self._kernel(*posts), lower=True)
        return np.sqrt(np.maximum(PRIOR_VARIANCE - (explained**2).sum(axis=0), 0))

    def _kernel(self, vectors: Floats, bags: csr_array, sources: Integers) -> Floats:
        kernel = self._vectors @ vectors.T
        kernel += BAG_VARIANCE * (self._bags @ bags.T).toarray()
        kernel += np.float32(SOURCE_VARIANCE) * (self._sources[:, None] == sources)
        return kernel + OFFSET_VARIANCE
