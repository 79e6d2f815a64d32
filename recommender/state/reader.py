from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, Self

from domain.events import ANSWERS, Action, Event
from domain.phrases import phrase_key
from domain.preferences import Preferences

HISTORY = 200
"""How many of a reader's latest ratings the ranking reads."""


class Rating(NamedTuple):
    is_like: bool
    time: float


@dataclass(slots=True)
class ReaderState:
    id: int
    preferences: Preferences = field(default_factory=Preferences)
    seen: dict[int, str | None] = field(default_factory=dict)
    """Posts, oldest first, each with the key of the interest that it was shown for."""
    ratings: dict[int, Rating] = field(default_factory=dict)
    """Standing ratings by post, oldest first."""

    @classmethod
    def after(cls, reader_id: int, past: Iterable[Event]) -> Self:
        reader = cls(reader_id)
        for event in past:
            reader.apply(event)
        return reader

    def apply(self, event: Event) -> None:
        if event.post_id is None:
            self.preferences.apply(event)
            return
        self.seen.setdefault(event.post_id, phrase_key(event.text) if event.text else None)
        if event.action in ANSWERS:
            self.ratings.pop(event.post_id, None)
        if event.action in (Action.LIKE, Action.DISLIKE):
            self.ratings[event.post_id] = Rating(
                event.action is Action.LIKE, event.time.timestamp()
            )

    def recently_rated(self) -> list[int]:
        """Newest first."""
        return list(islice(reversed(self.ratings), HISTORY))
