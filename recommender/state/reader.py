from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple, Self

import numpy as np

from domain.events import ANSWERS, Action, Context, Event
from domain.phrases import phrase_key
from domain.preferences import Preferences
from recommender.arrays import Floats
from recommender.state.engagement import ANSWER_OF, Answer
from recommender.state.marks import Marks

# How many of a reader's latest answers are read. In one list, skips would crowd out ratings.
LATEST_RATINGS = 200
LATEST_SKIPS = 60

CONTEXT_NUMBER = {context: number for number, context in enumerate(Context)}
_SKIP = int(Answer.SKIP)


class Step(NamedTuple):
    answer: int
    context: int
    time: float
    shown: float


def as_columns(steps: Iterable[Step]) -> Floats:
    return np.fromiter(chain.from_iterable(steps), np.float64).reshape(-1, len(Step._fields)).T


@dataclass(slots=True)
class ReaderState:
    id: int
    preferences: Preferences = field(default_factory=Preferences)
    seen: dict[int, str | None] = field(default_factory=dict)
    """Posts, oldest first, each with the key of the interest that it was shown for."""
    steps: dict[int, Step] = field(default_factory=dict)
    """Ratings and skips together, by post, oldest first."""
    blamed_on_source: set[int] = field(default_factory=set)
    """Posts that they disliked for where they came from."""
    marks: Marks = field(default_factory=Marks)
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
        self.seen.setdefault(post, phrase_key(event.text) if event.text else None)
        if event.action is Action.SHOWN and post not in self.steps:
            self._shown_at.setdefault(post, event.time.timestamp())
        if event.action in ANSWERS:
            if former := self.steps.pop(post, None):
                self._shown_at[post] = former.shown
            self.blamed_on_source.discard(post)
        if event.action is Action.DISLIKE_SOURCE:
            self.blamed_on_source.add(post)
        if event.action in ANSWER_OF:
            answer, time = int(ANSWER_OF[event.action]), event.time.timestamp()
            shown = self._shown_at.pop(post, time)
            self.steps[post] = Step(answer, CONTEXT_NUMBER[event.context], time, shown)

    @property
    def ratings(self) -> dict[int, Step]:
        """The steps that are no skips."""
        return {post: step for post, step in self.steps.items() if step.answer != _SKIP}

    def latest_answers(self) -> dict[int, Step]:
        """Ratings and then skips, each newest first."""
        ratings = (item for item in reversed(self.steps.items()) if item[1].answer != _SKIP)
        skips = (item for item in reversed(self.steps.items()) if item[1].answer == _SKIP)
        return dict(chain(islice(ratings, LATEST_RATINGS), islice(skips, LATEST_SKIPS)))

    def latest_seen(self, count: int) -> list[int]:
        """Newest first."""
        return list(islice(reversed(self.seen), count))
