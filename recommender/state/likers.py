import numpy as np
from scipy.sparse import csr_array

from recommender.arrays import Column, Floats, Rows, unit
from recommender.state.space import Space

LATEST_LIKERS = 32


class Likers:
    """Who has lately liked each post, and what else they like. Unlike a trained collaborative
    model, it knows something about a post from its first like on."""

    def __init__(self, dimension: int) -> None:
        self._place_of: dict[int, int] = {}
        # By a reader's place, which starts at 1: the sum and count of the posts that they like.
        self._sums = Column(np.float32, dimension)
        self._counts = Column(np.float32)
        self._latest = Column(np.int32, LATEST_LIKERS)

    def grow(self, posts: int) -> None:
        self._latest.grow(posts)

    def apply(self, row: int, reader_id: int, change: int, space: Space) -> None:
        """`change` is 1 for a like, and -1 for one that is taken back."""
        place = self._place_of.setdefault(reader_id, len(self._place_of) + 1)
        for column, amount in ((self._sums, space.raw[row]), (self._counts, 1)):
            column.grow(len(self._place_of) + 1)
            column.values[place] += change * amount
        latest = self._latest.values[row]
        if change > 0:
            latest[1:] = latest[:-1]
            latest[0] = place
        else:
            latest[latest == place] = 0

    def kinship(self, rows: Rows, taste: Floats, space: Space) -> Floats:
        """For each post, the cosine between `taste` and the mean taste of its likers."""
        latest = self._latest.values[rows]
        is_liker = latest > 0
        places, columns = np.unique(latest[is_liker], return_inverse=True)
        tastes = space.centre(
            self._sums.values[places] / np.maximum(self._counts.values[places, None], 1)
        )
        starts = np.concatenate([[0], np.cumsum(is_liker.sum(axis=1))])
        members = csr_array(
            (np.ones(len(columns), np.float32), columns, starts), (len(rows), len(places))
        )
        return unit(members @ tastes) @ taste
