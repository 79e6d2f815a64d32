from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.arrays import Floats, Integers, Mask, Rows
from recommender.state.catalogue import Catalogue
from recommender.state.engagement import Answer
from recommender.state.reader import ReaderState

HALF_LIFE_SECONDS = 90 * 86_400


@dataclass(frozen=True)
class History:
    """A reader's latest answers as columns, newest first."""

    rows: Rows
    answers: Integers
    age: Floats
    """In seconds."""

    @classmethod
    def of(cls, reader: ReaderState, catalogue: Catalogue, now: float) -> Self:
        row_of = catalogue.row_of
        known = [
            (row_of[post], int(answer), time)
            for post, (answer, time) in reader.latest_answers().items()
            if post in row_of
        ]
        rows, answers, times = np.array(known).reshape(-1, 3).T
        history = cls(rows.astype(np.intp), answers.astype(np.intp), np.maximum(now - times, 0))
        return history[np.argsort(history.age, kind="stable")]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Rows | Mask) -> Self:
        return type(self)(self.rows[chosen], self.answers[chosen], self.age[chosen])

    @property
    def is_like(self) -> Mask:
        return self.answers == Answer.LIKE

    @property
    def is_rating(self) -> Mask:
        return self.answers != Answer.SKIP

    @property
    def freshness(self) -> Floats:
        """From 1 down to 0, as taste changes."""
        return 0.5 ** (self.age / HALF_LIFE_SECONDS)
