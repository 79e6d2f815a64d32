from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

MAX_TITLE_CHARS = 500
MAX_TEXT_CHARS = 20_000
OPENING_CHARS = 1_000
"""How much of a post's text the ranking reads."""


class Review(StrEnum):
    """An admin's decision on a reported post."""

    KEPT = "kept"
    REMOVED = "removed"


@dataclass(frozen=True, slots=True)
class Entry:
    """A post as its source published it, in plain text, before it is stored."""

    title: str
    text: str
    url: str | None = None
    published_at: datetime | None = None
    """None when the source gave no believable date; the time it was first seen then stands in."""
    keys: tuple[str, ...] = ()
    """Two entries of one source that share any key are the same post."""


@dataclass(frozen=True, slots=True)
class Post:
    """A stored post."""

    id: int
    source_id: int
    title: str
    text: str
    url: str | None
    published_at: datetime
    # Found when the post is embedded.
    language: str | None = None
    is_advert: bool = False
    is_removed: bool = False


@dataclass(frozen=True, slots=True)
class EmbeddedPosts:
    """Posts with their vectors and stories, row for row."""

    posts: Sequence[Post]
    vectors: NDArray[np.float32]
    """One unit vector a post."""
    stories: Sequence[int]
    """Posts that tell the same story share a number."""

    def take(self, positions: Sequence[int]) -> "EmbeddedPosts":
        return EmbeddedPosts(
            [self.posts[index] for index in positions],
            self.vectors[list(positions)],
            [self.stories[index] for index in positions],
        )
