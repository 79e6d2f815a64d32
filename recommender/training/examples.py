"""Answered posts with the features that they had when they were shown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import Floats, Integers, Mask, Rows
from recommender.ranking.features import Features, LiveFeatures, as_matrix
from recommender.state.engagement import FEEDBACK_OF
from recommender.state.interaction_log import Impression
from winnow.domain.clock import DAY_SECONDS


class FeatureTable:
    """Collects the features of one request after another."""

    def __init__(self, groups: Iterable[str]) -> None:
        self._groups = list(groups)
        self._names: list[str] = []
        self._parts: list[Floats] = []

    def __len__(self) -> int:
        return sum(map(len, self._parts))

    def add(self, context: RankingContext, rows: Rows) -> None:
        if features := LiveFeatures(context, rows).complete(self._groups):
            self._names = self._names or list(features)
            self._parts.append(as_matrix(features, self._names))

    def features(self, padded_to: int = 0) -> Features:
        """Padding is NaN, and comes first."""
        padding = np.full((max(padded_to - len(self), 0), len(self._names)), np.nan, np.float32)
        return dict(zip(self._names, np.vstack([padding, *self._parts]).T, strict=True))

    def requests(self) -> Integers:
        """Which call of `add` each line came from."""
        return np.repeat(np.arange(len(self._parts)), [len(part) for part in self._parts])


@dataclass(frozen=True)
class Examples:
    """Training rows as columns: one for each answered post."""

    features: Features
    answers: Integers
    readers: Integers
    posts: Integers
    times: Floats
    in_request: Mask
    """Whether the log says that the post was shown together with others."""

    @classmethod
    def of(cls, impressions: Sequence[Impression], features: Features) -> Self:
        events = [answer for impression in impressions for answer in impression.answers]
        return cls(
            features,
            np.array([FEEDBACK_OF[event.action] for event in events]),
            np.array([event.reader_id for event in events]),
            np.array([event.post_id for event in events]),
            np.array([one.time.timestamp() for one in impressions for _ in one.answers]),
            np.array([event.request is not None for event in events]),
        )

    def __len__(self) -> int:
        return len(self.answers)

    def __getitem__(self, chosen: Mask) -> Self:
        features = {name: column[chosen] for name, column in self.features.items()}
        columns = (getattr(self, column.name)[chosen] for column in fields(self)[1:])
        return type(self)(features, *columns)

    def reader_days(self) -> Integers:
        """Numbers each reader's days."""
        return _numbered(self.readers, self.times // DAY_SECONDS)

    def group_ids(self) -> Integers:
        """Numbers the groups within which answers can be compared: posts that were shown together,
        and for cards that came one at a time, the reader-day."""
        return _numbered(self.reader_days(), self.times * self.in_request)


def _numbered(*keys: Integers | Floats) -> Integers:
    return np.unique(np.column_stack(keys), axis=0, return_inverse=True)[1].ravel()
