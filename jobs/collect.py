"""Polls the feeds whose turn has come."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from random import Random
from urllib.parse import urlsplit

from domain.clock import Clock
from sources.errors import SourceError
from sources.fetch import Fetched, Fetcher, Validators
from storage import feed_reports, feeds, outbox, posts, sources
from storage.database import Database, Transaction
from storage.feeds import DueFeed
from storage.outbox import NoticeKind

log = logging.getLogger(__name__)

FEEDS_PER_ROUND = 1000
PARALLEL_FETCHES = 16
LONGEST_BACK_OFF = timedelta(days=1)


def back_off(interval: timedelta, failures: int, retry_after: timedelta | None) -> timedelta:
    """Doubles with each failure in a row, and is never sooner than the server asked."""
    doubled: timedelta = interval * 2 ** min(failures - 1, 16)
    return min(max(doubled, retry_after or timedelta()), max(LONGEST_BACK_OFF, interval))


@dataclass
class Collector:
    database: Database
    fetcher: Fetcher
    interval: timedelta
    clock: Clock
    random: Random
    on_new_posts: Callable[[], None]
    _slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(PARALLEL_FETCHES))
    _waiting: set[int] = field(default_factory=set)

    async def run(self) -> None:
        """One round. Rounds may overlap, so that a slow host delays only its own feeds."""
        now = self.clock()
        async with self.database.transaction() as tx:
            due = await feeds.claim_due(tx, now, now + self.interval, FEEDS_PER_ROUND)
        by_host = defaultdict(list)
        for feed in due:
            if feed.source_id not in self._waiting:
                self._waiting.add(feed.source_id)
                url = urlsplit(feed.address)
                by_host[url.hostname, url.port].append(feed)
        await asyncio.gather(*map(self._poll_in_turn, by_host.values()))
        await self._report()

    async def absorb(self, tx: Transaction, source_id: int, asked: str, fetched: Fetched) -> None:
        """Stores what was found at the address `asked`, unless it is another source's."""
        now = self.clock()
        if not await feeds.settle(tx, source_id, asked, fetched.address, fetched.lands_on, now):
            return
        if fetched.feed is not None:
            if fetched.feed.title:
                await sources.set_title(tx, source_id, fetched.feed.title)
            await posts.store(tx, source_id, fetched.feed.entries, now)
        await feeds.record_success(
            tx,
            source_id,
            etag=fetched.validators.etag,
            last_modified=fetched.validators.last_modified,
            now=now,
            # Spread out, or feeds that were imported together would be polled together for ever.
            next_poll_at=now + self.interval * self.random.uniform(0.9, 1.1),
        )

    async def _poll_in_turn(self, host_feeds: list[DueFeed]) -> None:
        for feed in host_feeds:
            try:
                async with self._slots:
                    await self._poll(feed)
            except Exception:
                log.exception("Source %d could not be collected", feed.source_id)
            finally:
                self._waiting.discard(feed.source_id)

    async def _poll(self, feed: DueFeed) -> None:
        try:
            if feed.fetched_at is None:
                fetched = await self.fetcher.discover(feed.address)
            else:
                validators = Validators(feed.etag, feed.last_modified)
                fetched = await self.fetcher.poll(feed.address, validators)
        except SourceError as error:
            log.info("Source %d failed: %s", feed.source_id, error)
            retry_at = self.clock() + back_off(self.interval, feed.failures + 1, error.retry_after)
            async with self.database.transaction() as tx:
                await feeds.record_failure(
                    tx, feed.source_id, error.fault, error.status, self.clock(), retry_at
                )
            return
        async with self.database.transaction() as tx:
            await self.absorb(tx, feed.source_id, feed.address, fetched)
        if fetched.feed is not None:
            self.on_new_posts()

    async def _report(self) -> None:
        async with self.database.transaction() as tx:
            for reader_id, outcomes in (await feed_reports.take_finished(tx)).items():
                failed = [asdict(outcome) for outcome in outcomes if outcome.fault]
                facts = {"working": len(outcomes) - len(failed), "failed": failed}
                notice = outbox.Notice(reader_id, NoticeKind.FEED_REPORT, facts)
                await outbox.put(tx, notice, self.clock())
