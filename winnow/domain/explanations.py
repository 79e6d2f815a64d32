from dataclasses import dataclass
from enum import StrEnum


class DropReason(StrEnum):
    """Where a post stops on its way to a reader."""

    UNKNOWN = "unknown"
    """Not among the live posts, or from another reader's private source: the two look alike."""
    SHOWN = "shown"
    RETELLING = "retelling"
    MUTED_SOURCE = "muted_source"
    MUTED_DOMAIN = "muted_domain"
    MUTED_WORD = "muted_word"
    MUTED_TOPIC = "muted_topic"
    LANGUAGE = "language"
    ADVERT = "advert"
    AGE = "age"
    NOT_RETRIEVED = "not_retrieved"
    OTHER_TURN = "other_turn"
    """The next card goes to another of the reader's interests, or to their own sources."""
    LIGHT_RANKER = "light_ranker"
    WAITING = "waiting"
    """It passed every stage, and other posts are ahead of it."""


HIDING = frozenset(
    {
        DropReason.MUTED_SOURCE,
        DropReason.MUTED_DOMAIN,
        DropReason.MUTED_WORD,
        DropReason.MUTED_TOPIC,
        DropReason.LANGUAGE,
        DropReason.ADVERT,
    }
)
"""The stages that judge what a post is, and that a reader may want to overrule."""


@dataclass(frozen=True, slots=True)
class Explanation:
    """Why a reader does not get a post now."""

    reason: DropReason
    post_id: int | None = None
    cause: str | None = None
    """The muted phrase or domain as the reader gave it, or the post's language code."""
    place: int | None = None
    """For a waiting post, its place by value, from 1."""
