"""What all readers have made of the live posts."""

from array import array
from enum import IntEnum

import numpy as np

from domain.events import UNDOING, Action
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
ACTIONS = (*ANSWER_OF, *UNDOING)
"""All that a reader can do with a card. The first three are by Answer."""
_WITHDRAWN = -1
_MOST_READERS = 2**38
_MOST_UNCOUNTED = 5000


class DecayedCounts:
    """Counts by row, half-life and Answer. The order of additions does not matter."""

    def __init__(self) -> None:
        self._counts = Column(np.float64, len(HALF_LIVES), len(Answer))
        self._as_of = Column(np.float64)

    def grow(self, size: int) -> None:
        self._counts.grow(size)
        self._as_of.grow(size)

    def add(self, rows: Rows, answers: Integers, times: Floats, amounts: Integers) -> None:
        touched, places = np.unique(rows, return_inverse=True)
        counts, was = self._counts.values[touched], self._as_of.values[touched]
        as_of = np.where(counts[:, EVER].any(axis=1), was, -np.inf)
        np.maximum.at(as_of, places, times)
        counts *= np.exp(np.minimum(was - as_of, 0)[:, None] * _DECAY)[..., None]
        weights = amounts[:, None] * np.exp((times - as_of[places])[:, None] * _DECAY)
        np.add.at(counts.transpose(0, 2, 1), (places, answers), weights)
        self._counts.values[touched], self._as_of.values[touched] = counts, as_of

    def at(self, rows: Rows, now: float) -> Floats:
        elapsed = np.maximum(now - self._as_of.values[rows], 0)
        return (
            self._counts.values.take(rows, axis=0) * np.exp(-elapsed[:, None] * _DECAY)[..., None]
        )

    def heat(self, now: float) -> Floats:
        """Each row's sum of ratings today."""
        decay = np.exp(np.minimum(self._as_of.values - now, 0) * _DECAY[TODAY])
        return self._counts.values[:, TODAY] @ RATING * decay

    @property
    def totals(self) -> Floats:
        return self._counts.values[:, EVER]


class Engagement:
    """One standing answer for each reader and post. Folding an event twice changes nothing."""

    def __init__(self) -> None:
        self.like_changes = 0
        """How many likes have been given or taken back."""
        self._by_post = DecayedCounts()
        self._overall = DecayedCounts()
        self._overall.grow(1)
        self._by_source = Column(np.float64, len(Answer))
        # There may be millions of answers, so they lie in columns and not in objects.
        self._place_of: dict[int, int] = {}
        self._cards, self._answers, self._times = array("q"), array("b"), array("d")
        self._uncounted: list[tuple[int, int, int, float, int]] = []

    def grow(self, posts: int, sources: int) -> None:
        self._by_post.grow(posts)
        self._by_source.grow(sources)

    @property
    def by_post(self) -> DecayedCounts:
        self._count()
        return self._by_post

    @property
    def by_source(self) -> Floats:
        self._count()
        return self._by_source.values

    def overall(self, now: float) -> Floats:
        self._count()
        return self._overall.at(np.zeros(1, np.intp), now)[0]

    def likes(self, since: float = -np.inf) -> tuple[Rows, Integers, Floats]:
        """The row, reader and time of each standing like."""
        times = np.array(self._times)
        chosen = (np.array(self._answers) == Answer.LIKE) & (times > since)
        rows, readers = np.divmod(np.array(self._cards)[chosen], _MOST_READERS)
        return rows, readers, times[chosen]

    def apply(self, row: int, source_id: int, reader_id: int, action: Action, time: float) -> int:
        """Returns by how much the post's likes have changed."""
        card, answer = row * _MOST_READERS + reader_id, ANSWER_OF.get(action, _WITHDRAWN)
        place = self._place_of.setdefault(card, len(self._cards))
        if place == len(self._cards):
            self._cards.append(card)
            self._answers.append(_WITHDRAWN)
            self._times.append(time)
        former, since = self._answers[place], self._times[place]
        if time < since:
            return 0
        self._answers[place], self._times[place] = answer, time
        if former != _WITHDRAWN:
            self._uncounted.append((row, source_id, former, since, -1))
        if answer != _WITHDRAWN:
            self._uncounted.append((row, source_id, answer, time, 1))
        if len(self._uncounted) > _MOST_UNCOUNTED:
            self._count()
        change = (answer == Answer.LIKE) - (former == Answer.LIKE)
        self.like_changes += abs(change)
        return change

    def _count(self) -> None:
        """Many answers are counted in little more time than one."""
        if self._uncounted:
            rows, sources, answers, times, amounts = map(
                np.array, zip(*self._uncounted, strict=True)
            )
            self._uncounted = []
            self._by_post.add(rows, answers, times, amounts)
            self._overall.add(np.zeros_like(rows), answers, times, amounts)
            np.add.at(self._by_source.values, (sources, answers), amounts)
