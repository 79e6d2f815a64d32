from dataclasses import dataclass
from enum import StrEnum


class Reason(StrEnum):
    """A reason for a card, as the reader is told it."""

    INTEREST = "interest"
    NEAR_INTEREST = "near_interest"
    FOLLOWED = "followed"
    LIKES = "likes"
    COMMUNITY = "community"
    TRENDING = "trending"
    LITTLE_SEEN = "little_seen"
    EXPLORATION = "exploration"
    FRESH = "fresh"
    UNREAD = "unread"
    """Nothing else speaks for the post: it is the best of what is left."""
    SIMILAR = "similar"
    SEARCH = "search"
    REQUESTED = "requested"
    """The reader asked to see a hidden post."""


class Fallback(StrEnum):
    """The `model` of a card that the ranker which was asked for could not choose."""

    PLAIN = "plain"
    UNTRAINED = "fallback"


@dataclass(frozen=True, slots=True)
class Recommendation:
    """The recommender's choice of a post, and why."""

    post_id: int
    motive: Reason
    """The main reason."""
    interest: str | None
    """The typed interest that the post matched."""
    candidate_source: str
    model: str
    other_motives: tuple[Reason, ...] = ()
    similar_post_id: int | None = None
    """With the motive LIKES or SIMILAR, the post that this one is like."""
    also_in: int = 0
    """How many other sources that the reader may see tell the same story."""
