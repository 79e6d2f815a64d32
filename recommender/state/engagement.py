"""What all readers have made of the live posts."""

from enum import IntEnum

import numpy as np

from domain.events import Action
from recommender.arrays import Column, Floats, Integers, Rows

HOUR = 3600.0
HALF_LIVES = {"15m": HOUR / 4, "2h": 2 * HOUR, "16h": 16 * HOUR, "ever": np.inf}
TODAY, EVER = 2, 3
_DECAY = np.log(2) / np.array(list(HALF_LIVES.values()))


class Answer(IntEnum):
    LIKE = 0
    DISLIKE = 1
    SKIP = 2


ANSWER_OF = {Action.LIKE: Answer.LIKE, Action.DISLIKE: Answer.DISLIKE, Action.SKIP: Answer.SKIP}
RATING = np.array([1.0, -0.5, 0.0])
"""By Answer. Most posts are unwanted, so a dislike says less than a like."""
_WITHDRAWN = -1


class DecayedCounts:
    """Counts by row, half-life and Answer. The order of additions does not matter."""

    def __init__(self) -> None:
        self._counts = Column(np.float64, len(HALF_LIVES), len(Answer))
        self._as_of = Column(np.float64)

    def grow(self, size: int) -> None:
        self._counts.grow(size)
        self._as_of.grow(size)

    def add(self, row: int, answer: int, time: float, count: int) -> None:
        counts, as_of = self._counts.values[row], self._as_of.values[row]
        if time > as_of or not counts[EVER].any():
            counts *= np.exp(min(as_of - time, 0) * _DECAY)[:, None]
            as_of = self._as_of.values[row] = time
        counts[:, answer] += count if time == as_of else count * np.exp((time - as_of) * _DECAY)

    def at(self, rows: Rows, now: float) -> Floats:
        elapsed = np.maximum(now - self._as_of.values[rows], 0)
        return self._counts.values[rows] * np.exp(-elapsed[:, None] * _DECAY)[..., None]

    @property
    def totals(self) -> Floats:
        return self._counts.values[:, EVER]


class Engagement:
    """One standing answer for each reader and post. Folding an event twice changes nothing."""

    def __init__(self) -> None:
        self.by_post = DecayedCounts()
        self._overall = DecayedCounts()
        self._overall.grow(1)
        self._by_source = Column(np.float64, len(Answer))
        self._standing: dict[tuple[int, int], tuple[int, float]] = {}
        self._like_positions: dict[tuple[int, int], int] = {}
        self._likes = Column(np.int64, 2)
        self._like_times = Column(np.float64)

    def grow(self, posts: int, sources: int) -> None:
        self.by_post.grow(posts)
        self._by_source.grow(sources)

    @property
    def by_source(self) -> Floats:
        return self._by_source.values

    def overall(self, now: float) -> Floats:
        return self._overall.at(np.zeros(1, np.intp), now)[0]

    def likes(self, since: float = -np.inf) -> tuple[Rows, Integers, Floats]:
        """The row, reader and time of each standing like."""
        chosen = self._like_times.values > since
        rows, readers = self._likes.values[chosen].T
        return rows, readers, self._like_times.values[chosen]

    def apply(self, row: int, source_id: int, reader_id: int, action: Action, time: float) -> int:
        """Returns by how much the post's likes have changed."""
        key, answer = (row, reader_id), ANSWER_OF.get(action, _WITHDRAWN)
        former, since = self._standing.get(key, (_WITHDRAWN, -np.inf))
        if time < since:
            return 0
        self._count(key, source_id, former, since, count=-1)
        self._standing[key] = answer, time
        self._count(key, source_id, answer, time, count=1)
        return (answer == Answer.LIKE) - (former == Answer.LIKE)

    def _count(
        self, key: tuple[int, int], source_id: int, answer: int, time: float, count: int
    ) -> None:
        if answer == _WITHDRAWN:
            return
        self.by_post.add(key[0], answer, time, count)
        self._overall.add(0, answer, time, count)
        self._by_source.values[source_id, answer] += count
        if answer == Answer.LIKE:
            position = self._like_positions.setdefault(key, len(self._like_positions))
            for column in (self._likes, self._like_times):
                column.grow(len(self._like_positions))
            self._likes.values[position] = key
            self._like_times.values[position] = time if count > 0 else -np.inf
