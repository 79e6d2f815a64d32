from collections.abc import Sequence
from typing import Protocol

from domain.cards import Pick


class Recommender(Protocol):
    """All that the bot and the jobs know of ranking. Every answer reflects what was committed to
    the database before the call."""

    async def next(self, reader_id: int) -> Pick | None:
        """The best post that the reader has not seen, or None when there is none left."""

    async def count_matches(self, reader_id: int, phrases: Sequence[str]) -> list[int]:
        """For each phrase, how many of the posts that this reader may see are about it."""

    async def suggest_interest(self, reader_id: int, liked_post_id: int) -> str | None:
        """A name for the group of likes that this post is in, if no typed interest covers it."""

    async def backlog(self) -> int:
        """How many posts wait to be embedded."""

    async def embed_batch(self) -> int:
        """Embeds the newest waiting posts, and returns how many."""

    async def refresh(self) -> None:
        """Rebuilds whatever is held in memory, if it has outgrown its window."""
