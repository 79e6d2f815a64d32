from typing import Protocol

import numpy as np

from recommender.core.arrays import EPSILON, Floats, GrowableArray, Rows, l2_normalize

SCANNER_FROM = 4096
"""Fewer posts are read through so quickly that it might as well be done exactly."""
SPREAD_SAMPLE = 400
POSTS_AT_ONCE = 512  # So that the intermediate results stay in the processor's cache.


class VectorScanner(Protocol):
    """A copy of some vectors that is quicker to read through, and perhaps less exact."""

    def put(self, rows: Rows, vectors: Floats) -> None: ...

    def products(self, queries: Floats) -> Floats: ...


class EmbeddingIndex:
    """The posts' vectors, centred. An encoder puts all text in one narrow cone, and what tells
    posts apart is where they lie within it."""

    def __init__(self, dimension: int, scanner: VectorScanner | None = None) -> None:
        self._scanner = scanner
        self._raw = GrowableArray(np.float32, dimension)
        self._centred = GrowableArray(np.float32, dimension)
        self._mean: Floats = np.zeros(dimension, np.float32)
        self.spread = 1.0
        """The standard deviation of the cosine between two posts: the unit of every threshold."""
        self.calibration = object()
        """Replaced whenever the centre moves, for use in cache keys."""

    @property
    def raw(self) -> Floats:
        return self._raw.values

    @property
    def vectors(self) -> Floats:
        return self._centred.values

    def centre(self, raw: Floats) -> Floats:
        return l2_normalize(raw - self._mean)

    def cosines(self, queries: Floats, rows: Rows | None = None) -> Floats:
        """A line for each query, and a column for each of the rows or for every post."""
        if rows is not None:
            return queries @ self.vectors[rows].T
        if self._scanner and len(queries) and len(self.raw) >= SCANNER_FROM:
            return self._scanner.products(queries)
        return queries @ self.vectors.T

    def put(self, rows: Rows, raw: Floats) -> None:
        self._raw.put(rows, raw)
        self._centre(rows)

    def calibrate(self, rows: Rows) -> None:
        """Measures the centre and the spread on these posts, and centres every post anew."""
        self._mean = self.raw[rows].sum(axis=0) / np.float32(max(len(rows), 1))
        self.calibration = object()
        self._centre(np.arange(len(self.raw)))
        sample = self.vectors[rows[:: max(1, len(rows) // SPREAD_SAMPLE)]]
        cosines = (sample @ sample.T)[np.triu_indices(len(sample), 1)]
        # Random directions are this far apart, and a handful of posts can show no less.
        floor = self.raw.shape[1] ** -0.5
        self.spread = max(float(cosines.std()) if len(cosines) else EPSILON, floor)

    def calibrated_on(self, rows: Rows) -> "EmbeddingIndex":
        """A copy, which is good until the next post is put."""
        space = EmbeddingIndex(self.raw.shape[1])
        space._raw = self._raw
        space.calibrate(rows)
        return space

    def _centre(self, rows: Rows) -> None:
        self._centred.grow(len(self.raw))
        for start in range(0, len(rows), POSTS_AT_ONCE):
            part = rows[start : start + POSTS_AT_ONCE]
            self._centred.values[part] = centred = self.centre(self.raw[part])
            if self._scanner:
                self._scanner.put(part, centred)
