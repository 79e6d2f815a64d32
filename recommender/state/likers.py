import numpy as np
from scipy.sparse import csr_array

from recommender.core.arrays import Floats, GrowableArray, Rows, l2_normalize
from recommender.state.embedding_index import EmbeddingIndex

LATEST_LIKERS = 32


class Likers:
    """Who has lately liked each post, and what else they like. Unlike a trained collaborative
    model, it knows something about a post from its first like on."""

    def __init__(self, dimension: int) -> None:
        self._place_of: dict[int, int] = {}
        # By a reader's place, which starts at 1: the sum and count of the posts that they like.
        self._sums = GrowableArray(np.float32, dimension)
        self._counts = GrowableArray(np.float32)
        self._latest = GrowableArray(np.int32, LATEST_LIKERS)
        self._tastes = GrowableArray(np.float32, dimension)
        self._changed: set[int] = set()
        self._calibration: object = None

    def grow(self, posts: int) -> None:
        self._latest.grow(posts)

    def apply(self, row: int, reader_id: int, change: int, space: EmbeddingIndex) -> None:
        """`change` is 1 for a like, and -1 for one that is taken back."""
        place = self._place_of.setdefault(reader_id, len(self._place_of) + 1)
        if place >= len(self._counts.values):
            for column in (self._sums, self._counts, self._tastes):
                column.grow(place + 1)
        self._sums.values[place] += space.raw[row] if change > 0 else -space.raw[row]
        self._counts.values[place] += change
        self._changed.add(place)
        latest = self._latest.values[row]
        if change > 0:
            latest[1:] = latest[:-1]
            latest[0] = place
        else:
            latest[latest == place] = 0

    def liker_similarity(self, rows: Rows, taste: Floats, space: EmbeddingIndex) -> Floats:
        """For each post, the cosine between `taste` and the mean taste of its likers."""
        latest = self._latest.values[rows]
        is_liker = latest > 0
        places, tastes = latest[is_liker], self._current_tastes(space)
        starts = np.concatenate([[0], np.cumsum(is_liker.sum(axis=1))])
        ones = np.ones(len(places), np.float32)
        members = csr_array((ones, places, starts), (len(rows), len(tastes)))
        return l2_normalize(members @ tastes) @ taste

    def _current_tastes(self, space: EmbeddingIndex) -> Floats:
        places = np.array(list(self._changed), np.intp)
        if self._calibration is not space.calibration:
            places = np.arange(len(self._counts.values))
        self._changed, self._calibration = set(), space.calibration
        means = self._sums.values[places] / np.maximum(self._counts.values[places, None], 1)
        self._tastes.values[places] = space.centre(means)
        return self._tastes.values
