"""A reader's answers as the sequence that the networks read, in training and in serving alike."""

from dataclasses import dataclass, fields
from typing import Self, TypeVar

import numpy as np

from recommender.core.arrays import Floats, Integers, Mask, Rows
from recommender.state.catalogue import Catalogue
from recommender.state.engagement import ACTIONS, Feedback
from recommender.state.reader import ReaderState, as_columns
from winnow.domain.events import Surface

Count = TypeVar("Count", int, Integers)


def window_start(count: Count, length: int) -> Count:
    """Where a history of `count` events is cut to fit `length`. It drops half a window at a time,
    so that between cuts a new event moves no earlier one to another position."""
    block = length // 2
    return (count > length) * -((length - count) // block) * block


@dataclass(frozen=True)
class InteractionSequence:
    """Standing answers as columns, oldest first. A changed answer moves to the end."""

    rows: Rows
    feedback: Mask
    surfaces: Integers
    times: Floats
    shown: Floats
    """When each post was put before the reader."""

    @classmethod
    def of(
        cls, reader: ReaderState, catalogue: Catalogue, length: int = 0, before: float = np.inf
    ) -> Self:
        """The window of at most `length` events that was current at `before`; all, if 0."""
        steps = as_columns(reader.steps.values())
        earlier = np.flatnonzero(steps["time"] < before)
        count = int(earlier[-1]) + 1 if len(earlier) else 0
        window = slice(window_start(count, length) if length else 0, count)
        posts, steps = list(reader.steps)[window], steps[window]
        feedback = np.zeros((len(posts), len(ACTIONS)), bool)
        feedback[np.arange(len(posts)), steps["answer"]] = True
        for action, marked in reader.marks.posts.items():
            feedback[:, ACTIONS.index(action)] = [post in marked for post in posts]
        rows = catalogue.rows_or_missing(posts)
        surfaces = steps["context"].astype(np.intp)
        return cls(rows, feedback, surfaces, steps["time"], steps["shown"])[rows >= 0]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Rows | Mask | slice) -> Self:
        return type(self)(*(getattr(self, column.name)[chosen] for column in fields(self)))

    def fingerprints(self, catalogue: Catalogue) -> Integers:
        """A number for each event, which changes with its post's text or with what was done."""
        actions = self.feedback @ 2 ** np.arange(len(ACTIONS)) * len(Surface) + self.surfaces
        return catalogue.revisions[self.rows] * (2 ** len(ACTIONS) * len(Surface)) + actions

    @property
    def liked(self) -> Rows:
        return self.rows[self.feedback[:, Feedback.LIKE]]
