from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Action(StrEnum):
    SHOWN = "shown"
    LIKE = "like"
    DISLIKE = "dislike"
    SKIP = "skip"
    UNRATE = "unrate"
    FOLLOW = "follow"
    UNFOLLOW = "unfollow"
    ADD_INTEREST = "add_interest"
    DROP_INTEREST = "drop_interest"
    ADD_EXCLUSION = "add_exclusion"
    DROP_EXCLUSION = "drop_exclusion"


ANSWERS = frozenset({Action.LIKE, Action.DISLIKE, Action.SKIP, Action.UNRATE})
"""What a reader can say about a card. Each supersedes the one before it."""

POST_ACTIONS = ANSWERS | {Action.SHOWN}


@dataclass(frozen=True, slots=True)
class Event:
    """One line of the log. Its action says which of post, source and text it is about."""

    reader_id: int
    time: datetime
    action: Action
    post_id: int | None = None
    source_id: int | None = None
    text: str | None = None
    request: str | None = None
    """Shared by posts that were shown together."""
