"""One reader's taste as a Gaussian process on how their ratings differ from what their typed
interests predict. It needs no training run, and knows where it is unsure."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

from recommender.arrays import EPSILON, Floats, Mask, Rows
from recommender.state.catalogue import Catalogue

LIKE, DISLIKE = 1.0, -0.5  # Most posts are unwanted, so a dislike says less than a like.
BAG_VARIANCE, SOURCE_VARIANCE, OFFSET_VARIANCE = 2.0, 0.2, 0.5  # The vectors' variance is 1.
PRIOR_VARIANCE = 1 + BAG_VARIANCE + SOURCE_VARIANCE + OFFSET_VARIANCE
NOISE = 2.0
HALF_LIFE_SECONDS = 30 * 86_400


@dataclass(frozen=True)
class Ratings:
    rows: Rows
    liked: Mask
    age: Floats
    """In seconds."""

    @property
    def freshness(self) -> Floats:
        return 0.5 ** (self.age / HALF_LIFE_SECONDS)


class Taste:
    def __init__(self, catalogue: Catalogue, ratings: Ratings, expected: Floats) -> None:
        """`expected` is the prior mean at each rated post."""
        self._catalogue = catalogue
        self._vectors = catalogue.space.vectors[ratings.rows]
        self._bags = catalogue.words.bags(ratings.rows)
        self._sources = catalogue.source_ids[ratings.rows]
        # An old rating fades by counting as a noisier observation.
        noise = NOISE / np.maximum(ratings.freshness, EPSILON)
        self._factor = np.linalg.cholesky(self._kernel(ratings.rows) + np.diag(noise))
        surprise = np.where(ratings.liked, LIKE, DISLIKE) - expected
        self._weights = cho_solve((self._factor, True), surprise).astype(np.float32)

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
        explained = solve_triangular(self._factor, self._kernel(rows), lower=True)
        return np.sqrt(np.maximum(PRIOR_VARIANCE - (explained**2).sum(axis=0), 0))

    def _kernel(self, rows: Rows) -> Floats:
        catalogue = self._catalogue
        return (
            self._vectors @ catalogue.space.vectors[rows].T
            + BAG_VARIANCE * (self._bags @ catalogue.words.bags(rows).T).toarray()
            + SOURCE_VARIANCE * (self._sources[:, None] == catalogue.source_ids[rows])
            + OFFSET_VARIANCE
        )
