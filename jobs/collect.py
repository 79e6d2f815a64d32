"""Polls the feeds whose turn has come."""

import asyncio
import logging
import traceback
from collections import defaultdict
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from aiolimiter import AsyncLimiter

from winnow.db.content import feed_reports, feeds
from winnow.db.content.feeds import LONGEST_BACK_OFF, DueFeed
from winnow.db.database import Database
from winnow.db.errors import cause_of, is_transient
from winnow.db.operations import outbox
from winnow.db.operations.outbox import NoticeKind
from winnow.domain.clock import Clock
from winnow.ingest.addresses import Host, host_of
from winnow.ingest.errors import Fault, SourceError
from winnow.ingest.http.fetch import Fetcher, Validators
from winnow.services.polling import FeedStore

log = logging.getLogger(__name__)

FEEDS_PER_ROUND = 1000
LONGEST_ROUND = timedelta(minutes=2)
PARALLEL_FETCHES = 32
POLLS_PER_SECOND = 20
"""Evenly spaced, so that a tap shares the processor with one poll at most."""
NOTIFY_INTERVAL = timedelta(seconds=10)
"""Posts are embedded in batches, since much of the work is the same for one post as for fifty."""


def back_off(interval: timedelta, failures: int, retry_after: timedelta | None) -> timedelta:
    """Doubles with each failure in a row, and is never sooner than the server asked."""
    doubled: timedelta = interval * 2 ** min(failures - 1, 16)
    return min(max(doubled, retry_after or timedelta()), max(LONGEST_BACK_OFF, interval))


@dataclass
class FeedPoller:
    """Fetches the feeds that are due, at a pace that spares both their hosts and the bot."""

    database: Database
    fetcher: Fetcher
    store: FeedStore
    clock: Clock

    def __post_init__(self) -> None:
        self._slots = asyncio.Semaphore(PARALLEL_FETCHES)
        self._pace = AsyncLimiter(1, 1 / POLLS_PER_SECOND)
        self._queues: defaultdict[Host, dict[int, DueFeed]] = defaultdict(dict)
        self._busy_hosts: set[Host] = set()
        self._body_hashes: dict[int, bytes | None] = {}
        self._has_new_posts, self._next_notify_at = False, self.clock()

    async def run(self) -> None:
        """One round. Rounds overlap, each host is served by one of them at a time, and what a round
        has no time for waits for the next. So a slow host delays only its own feeds."""
        now = self.clock()
        async with self.database.transaction() as tx:
            due = await feeds.claim_due(tx, now, now + self.store.interval, FEEDS_PER_ROUND)
        for feed in due:
            self._queues[host_of(feed.address)][feed.source_id] = feed
        hosts = [host for host in self._queues if host not in self._busy_hosts]
        self._busy_hosts.update(hosts)
        await asyncio.gather(*(self._serve(host, now + LONGEST_ROUND) for host in hosts))
        self._notify_new_posts()
        await self._report()

    async def _serve(self, host: Host, until: datetime) -> None:
        queue = self._queues[host]

        async def work() -> None:
            while queue and self.clock() < until:
                async with self._slots:
                    if queue and self.clock() < until:
                        await self._collect(queue.pop(next(iter(queue))))

        try:
            await asyncio.gather(*(work() for _ in range(self.fetcher.requests_at_once(host))))
        finally:
            self._busy_hosts.discard(host)
            if not queue:
                del self._queues[host]

    async def _collect(self, feed: DueFeed) -> None:
        await self._pace.acquire()
        try:
            await self._poll(feed)
        except SourceError as error:
            log.info("Source %d failed: %s", feed.source_id, error)
            await self._back_off(feed, error)
        except Exception as error:
            if is_transient(error):  # No fault of the feed's, whose claim brings it round again.
                log.warning("Source %d waits for Postgres: %s", feed.source_id, cause_of(error))
                return
            # Without its message, which may quote the address.
            frames = "".join(traceback.format_tb(error.__traceback__))
            log.error("Source %d met a %s:\n%s", feed.source_id, type(error).__name__, frames)
            await self._back_off(feed, SourceError(Fault.INTERNAL))

    async def _poll(self, feed: DueFeed) -> None:
        if feed.fetched_at is None:
            fetched = await self.fetcher.discover(feed.address)
        else:
            body_hash = self._body_hashes.get(feed.source_id)
            validators = Validators(feed.etag, feed.last_modified, body_hash)
            fetched = await self.fetcher.poll(feed.address, validators)
        async with self.database.transaction() as tx:
            stored = await self.store.save(tx, feed.source_id, feed.address, fetched)
        if stored:
            self._body_hashes[feed.source_id] = fetched.validators.body_hash
            self._has_new_posts |= bool(stored.new)
            if self.clock() >= self._next_notify_at:
                self._notify_new_posts()

    def _notify_new_posts(self) -> None:
        if self._has_new_posts:
            self._has_new_posts, self._next_notify_at = False, self.clock() + NOTIFY_INTERVAL
            self.store.on_new_posts()

    async def _back_off(self, feed: DueFeed, error: SourceError) -> None:
        now = self.clock()
        retry_at = now + back_off(self.store.interval, feed.failures + 1, error.retry_after)
        try:
            async with self.database.transaction() as tx:
                await feeds.record_failure(
                    tx, feed.source_id, error.fault, error.status, now, retry_at
                )
        except Exception as failure:
            if not is_transient(failure):  # Its claim has put the feed off by one interval already.
                raise

    async def _report(self) -> None:
        async with self.database.transaction() as tx:
            for reader_id, outcomes in (await feed_reports.take_finished(tx)).items():
                failed = [asdict(outcome) for outcome in outcomes if outcome.fault]
                facts = {"working": len(outcomes) - len(failed), "failed": failed}
                notice = outbox.Notice(reader_id, NoticeKind.FEED_REPORT, facts)
                await outbox.put(tx, notice, self.clock())
