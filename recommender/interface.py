from collections.abc import Sequence
from datetime import timedelta
from typing import Protocol

from winnow.domain.cards import Recommendation
from winnow.domain.experiments import Variant
from winnow.domain.explanations import Explanation
from winnow.domain.health import Health


class Recommender(Protocol):
    """All that the bot and the jobs know of ranking. Every answer reflects what was committed to
    the database before the call."""

    async def next(
        self, reader_id: int, variant: Variant = Variant.SERVED
    ) -> Recommendation | None:
        """The best post that the reader has not seen, or None when there is none left."""

    async def page(
        self, reader_id: int, count: int, max_age: timedelta | None
    ) -> list[Recommendation]:
        """Up to `count` posts to show together, with the usual age limit or a longer one."""

    async def similar(self, reader_id: int, post_id: int) -> Recommendation | None:
        """An unseen post that is like this one."""

    async def search(self, reader_id: int, text: str) -> list[int]:
        """Posts from the whole archive, best first."""

    async def popular_topics(self, reader_id: int, topics: Sequence[str]) -> list[str]:
        """Those of the topics on which the reader's sources have posts, the most first."""

    async def subtopics(self, reader_id: int, phrase: str) -> list[str]:
        """Directions within an interest, if it is broad."""

    async def similarity(self, phrase: str, others: Sequence[str]) -> list[float]:
        """How close in meaning each of the others is to the phrase."""

    async def count_matches(self, reader_id: int, phrases: Sequence[str]) -> list[int]:
        """For each phrase, how many of the posts that this reader may see are about it."""

    async def suggest_interest(self, reader_id: int, liked_post_id: int) -> str | None:
        """A name for the group of likes that this post is in, if no typed interest covers it."""

    async def explain(self, reader_id: int, link: str) -> Explanation:
        """The stage at which the post with this link stops for the reader now."""

    async def hidden(self, reader_id: int, limit: int) -> list[Explanation]:
        """The newest posts that a stage in `HIDING` keeps from the reader."""

    async def languages(self, reader_id: int) -> dict[str, int]:
        """How many of the posts that this reader may see are in each language."""

    async def health(self) -> Health: ...

    async def embed_batch(self) -> int:
        """Embeds the newest waiting posts, or else re-embeds some, and returns how many."""

    async def refresh(self) -> None:
        """Takes up new posts and the model that should serve, and renews the interest feedback
        of recent readers. Reloads if it has outgrown its window."""

    async def reload(self) -> None:
        """Rebuilds the live window and its indices. The old ones serve until then."""
