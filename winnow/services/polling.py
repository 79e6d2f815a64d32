"""Stores what a fetch has found, for the poller and for a reader who adds a feed."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from random import Random

from winnow.db.content import feeds, posts, sources
from winnow.db.database import Transaction
from winnow.domain.clock import Clock
from winnow.ingest.http.fetch import Fetched


@dataclass(frozen=True)
class FeedStore:
    """Keeps each fetch's posts, and sets the feed's next poll."""

    interval: timedelta
    clock: Clock
    random: Random
    on_new_posts: Callable[[], None]

    async def save(
        self, tx: Transaction, source_id: int, asked: str, fetched: Fetched
    ) -> posts.StoredPosts | None:
        """Stores what was found at the address `asked`. None if it is another source's."""
        now = self.clock()
        # Spread out, or feeds that were imported together would be polled together for ever.
        next_poll_at = now + self.interval * self.random.uniform(0.9, 1.1)
        success = feeds.SuccessfulPoll(
            fetched.address,
            fetched.lands_on,
            fetched.validators.etag,
            fetched.validators.last_modified,
            now,
            next_poll_at,
        )
        if not await feeds.record_success(tx, source_id, asked, success):
            return None
        if fetched.feed is None:
            return posts.StoredPosts([], new=0)
        if fetched.feed.title:
            await sources.set_title(tx, source_id, fetched.feed.title)
        else:
            await feeds.note_untitled(tx, source_id, fetched.address)
        return await posts.store(tx, source_id, fetched.feed.entries, now)
