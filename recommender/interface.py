from collections.abc import Sequence
from typing import Protocol

from domain.cards import Pick
from domain.verdicts import Verdict


class Recommender(Protocol):
    """All that the bot and the jobs know of ranking. Every answer reflects what was committed to
    the database before the call."""

    async def next(self, reader_id: int) -> Pick | None:
        """The best post that the reader has not seen, or None when there is none left."""

    async def count_matches(self, reader_id: int, phrases: Sequence[str]) -> list[int]:
        """For each phrase, how many of the posts that this reader may see are about it."""

    async def suggest_interest(self, reader_id: int, liked_post_id: int) -> str | None:
        """A name for the group of likes that this post is in, if no typed interest covers it."""

    async def explain(self, reader_id: int, link: str) -> Verdict:
        """The stage at which the post with this link stops for the reader now."""

    async def hidden(self, reader_id: int, limit: int) -> list[Verdict]:
        """The newest posts that a stage in `HIDING` keeps from the reader."""

    async def languages(self, reader_id: int) -> dict[str, int]:
        """How many of the posts that this reader may see are in each language."""

    async def backlog(self) -> int:
        """How many posts wait to be embedded."""

    async def reembedding(self) -> int:
        """How many posts a new encoder, or a newly tuned one, must embed before it serves."""

    async def embed_batch(self) -> int:
        """Embeds the newest waiting posts, or else re-embeds some, and returns how many."""

    async def refresh(self) -> None:
        """Takes up new posts and the model that should serve, and renews the interest feedback
        of recent readers. Reloads if it has outgrown its window."""

    async def reload(self) -> None:
        """Rebuilds the live window and its indices. The old ones serve until then."""
