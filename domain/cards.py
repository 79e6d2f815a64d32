from dataclasses import dataclass
from enum import StrEnum


class Motive(StrEnum):
    """The main reason for a card, as the reader is told it."""

    INTEREST = "interest"
    NEAR_INTEREST = "near_interest"
    LIKES = "likes"
    FRESH = "fresh"
    EXPLORATION = "exploration"


@dataclass(frozen=True, slots=True)
class Pick:
    """The recommender's choice of a post, and why."""

    post_id: int
    motive: Motive
    interest: str | None
    """The typed interest that the post matched."""
    candidate_source: str
    model: str
