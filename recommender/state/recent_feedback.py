from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.core.arrays import Floats, Integers, Mask, Rows
from recommender.state.catalogue import Catalogue
from recommender.state.engagement import Feedback
from recommender.state.reader import ReaderState, as_columns
from winnow.domain.clock import DAY_SECONDS

HALF_LIFE_SECONDS = 90 * DAY_SECONDS


@dataclass(frozen=True)
class RecentFeedback:
    """A reader's latest answers as columns, newest first."""

    rows: Rows
    answers: Integers
    age: Floats
    """In seconds."""

    @classmethod
    def of(cls, reader: ReaderState, catalogue: Catalogue, now: float) -> Self:
        latest = reader.latest_answers()
        rows, steps = catalogue.rows_or_missing(latest), as_columns(latest.values())
        ages = np.maximum(now - steps["time"], 0)
        history = cls(rows, steps["answer"].astype(np.intp), ages)[rows >= 0]
        return history[np.argsort(history.age, kind="stable")]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Rows | Mask) -> Self:
        return type(self)(self.rows[chosen], self.answers[chosen], self.age[chosen])

    @property
    def is_like(self) -> Mask:
        return self.answers == Feedback.LIKE

    @property
    def is_rating(self) -> Mask:
        return self.answers != Feedback.SKIP

    @property
    def freshness(self) -> Floats:
        """From 1 down to 0, as taste changes."""
        return 0.5 ** (self.age / HALF_LIFE_SECONDS)

    @property
    def todays_likes(self) -> Floats:
        return np.where(self.is_like, 0.5 ** (self.age / DAY_SECONDS), 0)
