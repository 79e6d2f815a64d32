from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, Self

from domain.events import ANSWERS, Action, Context, Event
from domain.phrases import phrase_key
from domain.preferences import Preferences
from recommender.state.engagement import ANSWER_OF, Answer
from recommender.state.marks import Marks

# How many of a reader's latest answers are read. In one list, skips would crowd out ratings.
LATEST_RATINGS = 200
LATEST_SKIPS = 60

Standing = dict[int, tuple[Answer, float]]
"""An answer and its time by post, oldest first."""

CONTEXT_NUMBER = {context: number for number, context in enumerate(Context)}


class Step(NamedTuple):
    answer: int
    context: int
    time: float
    shown: float


@dataclass(slots=True)
class ReaderState:
    id: int
    preferences: Preferences = field(default_factory=Preferences)
    seen: dict[int, str | None] = field(default_factory=dict)
    """Posts, oldest first, each with the key of the interest that it was shown for."""
    ratings: Standing = field(default_factory=dict)
    skips: Standing = field(default_factory=dict)
    steps: dict[int, Step] = field(default_factory=dict)
    """Ratings and skips together, by post, oldest first."""
    blamed_on_source: set[int] = field(default_factory=set)
    """Posts that they disliked for where they came from."""
    marks: Marks = field(default_factory=Marks)
    _shown_at: dict[int, float] = field(default_factory=dict)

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
        if event.action is Action.SHOWN:
            self._shown_at.setdefault(post, event.time.timestamp())
        if event.action in ANSWERS:
            self.ratings.pop(post, None)
            self.skips.pop(post, None)
            self.steps.pop(post, None)
            self.blamed_on_source.discard(post)
        if event.action is Action.DISLIKE_SOURCE:
            self.blamed_on_source.add(post)
        if event.action in ANSWER_OF:
            answer, time = ANSWER_OF[event.action], event.time.timestamp()
            standing = self.skips if event.action is Action.SKIP else self.ratings
            standing[post] = answer, time
            shown = self._shown_at.get(post, time)
            self.steps[post] = Step(int(answer), CONTEXT_NUMBER[event.context], time, shown)

    def latest_answers(self) -> Standing:
        return {
            **dict(islice(reversed(self.ratings.items()), LATEST_RATINGS)),
            **dict(islice(reversed(self.skips.items()), LATEST_SKIPS)),
        }

    def latest_seen(self, count: int) -> list[int]:
        """Newest first."""
        return list(islice(reversed(self.seen), count))
