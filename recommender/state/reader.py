from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, islice
from struct import Struct
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender.state.engagement import FEEDBACK_OF, Feedback
from recommender.state.secondary_actions import SecondaryActions
from winnow.domain.events import ANSWERS, Action, Event, Surface
from winnow.domain.phrases import phrase_key
from winnow.domain.preferences import Preferences

# How many of a reader's latest answers are read. In one list, skips would crowd out ratings.
LATEST_RATINGS = 200
LATEST_SKIPS = 60

SURFACE_NUMBER = {context: number for number, context in enumerate(Surface)}
_SKIP = int(Feedback.SKIP)


_STEP = Struct("<BBdd")
_STEP_FIELDS = np.dtype([("answer", "u1"), ("context", "u1"), ("time", "<f8"), ("shown", "<f8")])

PackedInteraction = bytes
"""An answer, packed: that takes half the memory of a tuple, and is read as columns at once."""


def as_columns(steps: Iterable[PackedInteraction]) -> NDArray[np.void]:
    """By `answer`, `context`, `time`, and when the post was `shown`."""
    return np.frombuffer(b"".join(steps), _STEP_FIELDS)


@dataclass(slots=True)
class ReaderState:
    """One reader's events, reduced to their preferences, seen posts and standing answers."""

    id: int
    preferences: Preferences = field(default_factory=Preferences)
    seen: dict[int, str | None] = field(default_factory=dict)
    """Posts, oldest first, each with the key of the interest that it was shown for."""
    steps: dict[int, PackedInteraction] = field(default_factory=dict)
    """Ratings and skips together, by post, oldest first."""
    blamed_on_source: set[int] = field(default_factory=set)
    """Posts that they disliked for where they came from."""
    marks: SecondaryActions = field(default_factory=SecondaryActions)
    _shown_at: dict[int, float] = field(default_factory=dict)
    """Of the cards that have no step."""

    @classmethod
    def after(cls, reader_id: int, past: Iterable[Event]) -> Self:
        reader = cls(reader_id)
        for event in past:
            reader.apply(event)
        return reader

    def apply(self, event: Event) -> None:
        self.preferences.apply(event)
        self.marks.apply(event)
        if (post := event.post_id) is None:
            return
        if event.action is Action.UNDELIVERED:
            self.seen.pop(post, None)
            self._shown_at.pop(post, None)
            return
        self.seen.setdefault(post, phrase_key(event.text) if event.text else None)
        if event.action is Action.SHOWN and post not in self.steps:
            self._shown_at.setdefault(post, event.time.timestamp())
        if event.action in ANSWERS:
            if former := self.steps.pop(post, None):
                self._shown_at[post] = _STEP.unpack(former)[-1]
            self.blamed_on_source.discard(post)
        if event.action is Action.DISLIKE_SOURCE:
            self.blamed_on_source.add(post)
        if event.action in FEEDBACK_OF:
            answer, time = int(FEEDBACK_OF[event.action]), event.time.timestamp()
            shown = self._shown_at.pop(post, time)
            self.steps[post] = _STEP.pack(answer, SURFACE_NUMBER[event.context], time, shown)

    @property
    def ratings(self) -> list[int]:
        """The posts that they like or dislike, oldest first."""
        return [post for post, step in self.steps.items() if step[0] != _SKIP]

    @property
    def likes(self) -> list[int]:
        return [post for post, step in self.steps.items() if step[0] == Feedback.LIKE]

    def latest_answers(self) -> dict[int, PackedInteraction]:
        """Ratings and then skips, each newest first."""
        ratings = (item for item in reversed(self.steps.items()) if item[1][0] != _SKIP)
        skips = (item for item in reversed(self.steps.items()) if item[1][0] == _SKIP)
        return dict(chain(islice(ratings, LATEST_RATINGS), islice(skips, LATEST_SKIPS)))

    def latest_seen(self, count: int) -> list[int]:
        """Newest first."""
        return list(islice(reversed(self.seen), count))
