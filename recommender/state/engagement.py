"""What all readers have made of the live posts."""

from array import array
from enum import IntEnum

import numpy as np

from recommender.core.arrays import Floats, GrowableArray, Integers, Rows
from winnow.domain.events import UNDOING, Action

HOUR = 3600.0
HALF_LIVES = {"15m": HOUR / 4, "2h": 2 * HOUR, "16h": 16 * HOUR, "ever": np.inf}
TODAY, EVER = 2, 3
_DECAY = np.log(2) / np.array(list(HALF_LIVES.values()))


class Feedback(IntEnum):
    """A reader's answer to a card, as an index into arrays."""

    LIKE = 0
    DISLIKE = 1
    SKIP = 2


class Reach(IntEnum):
    """The widest of the crowd's counts that an answer enters."""

    POST = 0
    """For a shared post that has left the window, which serving may or may not hold."""
    SOURCE = 1
    """For a private post."""
    EVERYONE = 2


FEEDBACK_OF = {
    Action.LIKE: Feedback.LIKE,
    Action.DISLIKE: Feedback.DISLIKE,
    Action.SKIP: Feedback.SKIP,
}
RATING = np.array([1.0, -0.5, 0.0])
"""By `Feedback`. Most posts are unwanted, so a dislike says less than a like."""
ACTIONS = (*FEEDBACK_OF, *UNDOING)
"""All that a reader can do with a card. The first three are by `Feedback`."""
_WITHDRAWN = -1
_MOST_READERS = 2**38
_MOST_UNCOUNTED = 5000


class DecayedCounts:
    """Counts by row, half-life and `Feedback`. The order of additions does not matter."""

    def __init__(self) -> None:
        self._counts = GrowableArray(np.float64, len(HALF_LIVES), len(Feedback))
        self._as_of = GrowableArray(np.float64)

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
        decay = np.exp(-elapsed[:, None] * _DECAY)
        return self._counts.values.take(rows, axis=0) * decay[..., None]

    def trend_score(self, now: float) -> Floats:
        """Each row's sum of ratings today."""
        decay = np.exp(np.minimum(self._as_of.values - now, 0) * _DECAY[TODAY])
        return self._counts.values[:, TODAY] @ RATING * decay

    @property
    def totals(self) -> Floats:
        return self._counts.values[:, EVER]


class Engagement:
    """One standing answer for each reader and post. Applying events twice changes nothing.

    An answer always counts for its post, and beyond that as far as its `Reach`.
    """

    def __init__(self) -> None:
        self.like_changes = 0
        """How many likes have been given or taken back."""
        self._by_post = DecayedCounts()
        self._overall = DecayedCounts()
        self._overall.grow(1)
        self._by_source = GrowableArray(np.float64, len(Feedback))
        # There may be millions of answers, so they lie in columns and not in objects.
        self._place_of: dict[int, int] = {}
        self._cards, self._answers, self._times = array("q"), array("b"), array("d")
        self._sources, self._reaches = array("q"), array("b")
        self._uncounted: list[tuple[int, int, int, float, int, int]] = []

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
        """The row, reader and time of each standing like that counts for everyone."""
        times = np.array(self._times)
        chosen = (np.array(self._answers) == Feedback.LIKE) & (times > since)
        chosen &= np.array(self._reaches) == Reach.EVERYONE
        rows, readers = np.divmod(np.array(self._cards)[chosen], _MOST_READERS)
        return rows, readers, times[chosen]

    def apply(
        self, row: int, source_id: int, reader_id: int, action: Action, time: float, reach: Reach
    ) -> int:
        """Returns by how much the post's likes that count for everyone have changed."""
        card = row * _MOST_READERS + reader_id
        place = self._place_of.setdefault(card, len(self._cards))
        if place == len(self._cards):
            self._cards.append(card)
            self._sources.append(source_id)
            self._answers.append(_WITHDRAWN)
            self._times.append(time)
            self._reaches.append(reach)
        return self._replace(place, FEEDBACK_OF.get(action, _WITHDRAWN), time, reach)

    def set_reaches(self, by_row: Integers) -> list[tuple[int, int, int]]:
        """Returns the row, the reader and the change of each like that this brings in or out."""
        rows, readers = np.divmod(np.array(self._cards, np.int64), _MOST_READERS)
        moved = np.flatnonzero(by_row[rows] != np.array(self._reaches))
        changes = []
        for place in moved[np.argsort(np.array(self._times)[moved], kind="stable")].tolist():
            row, answer, time = int(rows[place]), self._answers[place], self._times[place]
            if change := self._replace(place, answer, time, int(by_row[row])):
                changes.append((row, int(readers[place]), change))
        return changes

    def _replace(self, place: int, answer: int, time: float, reach: int) -> int:
        change = self._tally(place, -1)
        self._answers[place], self._times[place], self._reaches[place] = answer, time, reach
        change += self._tally(place, 1)
        if len(self._uncounted) > _MOST_UNCOUNTED:
            self._count()
        self.like_changes += abs(change)
        return change

    def _tally(self, place: int, amount: int) -> int:
        if (answer := self._answers[place]) == _WITHDRAWN:
            return 0
        row, reach = self._cards[place] // _MOST_READERS, self._reaches[place]
        source, time = self._sources[place], self._times[place]
        self._uncounted.append((row, source, answer, time, amount, reach))
        return amount if answer == Feedback.LIKE and reach == Reach.EVERYONE else 0

    def _count(self) -> None:
        """Many answers are counted in little more time than one."""
        if self._uncounted:
            columns = zip(*self._uncounted, strict=True)
            rows, sources, answers, times, amounts, reaches = map(np.array, columns)
            self._uncounted = []
            self._by_post.add(rows, answers, times, amounts)
            public = reaches == Reach.EVERYONE
            self._overall.add(0 * rows[public], answers[public], times[public], amounts[public])
            np.add.at(self._by_source.values, (sources, answers), amounts * (reaches > Reach.POST))
