import numpy as np

from recommender.arrays import EPSILON, Column, Floats, Rows, unit

SPREAD_SAMPLE = 400


class Space:
    """The posts' vectors, centred. An encoder puts all text in one narrow cone, and what tells
    posts apart is where they lie within it."""

    def __init__(self, dimension: int) -> None:
        self._raw = Column(np.float32, dimension)
        self._centred = Column(np.float32, dimension)
        self._mean: Floats = np.zeros(dimension, np.float32)
        self.spread = 1.0
        """The standard deviation of the cosine between two posts: the unit of every threshold."""

    @property
    def raw(self) -> Floats:
        return self._raw.values

    @property
    def vectors(self) -> Floats:
        return self._centred.values

    def centre(self, raw: Floats) -> Floats:
        return unit(raw - self._mean)

    def put(self, rows: Rows, raw: Floats) -> None:
        self._raw.put(rows, raw)
        self._centred.put(rows, self.centre(raw))

    def calibrate(self) -> None:
        self._mean = self.raw.mean(axis=0)
        self._centred.values[:] = self.centre(self.raw)
        sample = self.vectors[:: max(1, len(self.raw) // SPREAD_SAMPLE)]
        cosines = (sample @ sample.T)[np.triu_indices(len(sample), 1)]
        # Random directions are this far apart, and a handful of posts can show no less.
        floor = self.raw.shape[1] ** -0.5
        self.spread = max(float(cosines.std()) if len(cosines) else EPSILON, floor)
