from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Action(StrEnum):
    """What an event records."""

    # About a post.
    SHOWN = "shown"
    UNDELIVERED = "undelivered"  # Takes a showing back.
    LIKE = "like"
    DISLIKE = "dislike"
    SKIP = "skip"
    UNRATE = "unrate"
    # Dislikes that say nothing about the post's topic.
    DISLIKE_SOURCE = "dislike_source"
    DISLIKE_ADVERT = "dislike_advert"
    DISLIKE_SEEN = "dislike_seen"
    SAVE = "save"
    UNSAVE = "unsave"
    REPORT = "report"
    UNREPORT = "unreport"
    # About a source, and the post too if it was done from a card.
    FOLLOW = "follow"
    UNFOLLOW = "unfollow"
    MUTE = "mute"
    UNMUTE = "unmute"
    # Adding a source by its address, which alone gives access to a private one.
    SUBSCRIBE = "subscribe"
    UNSUBSCRIBE = "unsubscribe"
    # About the event's text.
    ADD_INTEREST = "add_interest"
    DROP_INTEREST = "drop_interest"
    ADD_EXCLUSION = "add_exclusion"
    DROP_EXCLUSION = "drop_exclusion"
    MUTE_DOMAIN = "mute_domain"
    UNMUTE_DOMAIN = "unmute_domain"
    ADD_LANGUAGE = "add_language"
    DROP_LANGUAGE = "drop_language"


class Surface(StrEnum):
    """Where the reader met a post."""

    FEED = "feed"
    DIGEST = "digest"
    SEARCH = "search"
    FORWARD = "forward"


RECOMMENDED = frozenset({Surface.FEED, Surface.DIGEST})
"""Elsewhere the reader chose the post, so the answer says nothing about a ranking."""

DISLIKES = (Action.DISLIKE, Action.DISLIKE_SOURCE, Action.DISLIKE_ADVERT, Action.DISLIKE_SEEN)
ANSWERS = frozenset({Action.LIKE, *DISLIKES, Action.SKIP, Action.UNRATE})
"""What a reader can say about a card. Each supersedes the one before it."""

UNDOING = {
    Action.SAVE: Action.UNSAVE,
    Action.REPORT: Action.UNREPORT,
    Action.FOLLOW: Action.UNFOLLOW,
    Action.MUTE: Action.UNMUTE,
}
"""What else a card offers, each with the action that takes it back."""

SOURCE_MARKS = frozenset({Action.FOLLOW, Action.UNFOLLOW, Action.MUTE, Action.UNMUTE})

NARROWING = frozenset(
    {Action.MUTE, Action.MUTE_DOMAIN, Action.ADD_EXCLUSION}
    | {Action.ADD_LANGUAGE, Action.DROP_LANGUAGE}
)
"""Changes after which a post that passed the reader's filters may no longer pass them."""

POST_ACTIONS = ANSWERS | {Action.SHOWN, *UNDOING, *UNDOING.values()}


@dataclass(frozen=True, slots=True)
class Event:
    """One line of the log. Its action says which of post, source and text it is about."""

    reader_id: int
    time: datetime
    action: Action
    post_id: int | None = None
    source_id: int | None = None
    text: str | None = None
    """For a shown post, the interest that it was shown for; for a subscription, its label."""
    request: str | None = None
    """Shared by posts that were shown together."""
    context: Surface = Surface.FEED


def without_undelivered(log: Sequence[Event]) -> list[Event]:
    """The log less the showings that were taken back, and the events that took them back."""
    kept, taken_back = [], set()
    for event in reversed(log):
        card = event.reader_id, event.post_id
        if event.action is Action.UNDELIVERED:
            taken_back.add(card)
        elif event.action is Action.SHOWN and card in taken_back:
            taken_back.remove(card)
        else:
            kept.append(event)
    return kept[::-1]
