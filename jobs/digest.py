"""Prepares the digests that are due. The bot sends them from the outbox."""

import asyncio
import logging
from dataclasses import dataclass
from datetime import timedelta

from recommender.interface import Recommender
from winnow.db.database import Database
from winnow.db.errors import is_transient
from winnow.db.interactions import cards, digests
from winnow.db.interactions.cards import ImpressionContext
from winnow.db.interactions.digests import DueDigest
from winnow.db.operations import outbox
from winnow.db.operations.outbox import Notice, NoticeKind
from winnow.domain.cards import Recommendation
from winnow.domain.clock import Clock
from winnow.domain.errors import RankingUnavailable
from winnow.domain.events import Surface
from winnow.domain.notifications import Cadence

log = logging.getLogger(__name__)

FEWEST_POSTS, MOST_POSTS = 5, 7
MOST_ATTEMPTS = 5
HANG_SECONDS = 180  # Longer than a call waits for the models to load.
LATEST = {Cadence.DAILY: timedelta(hours=6), Cadence.WEEKLY: timedelta(days=2)}
"""After an outage, a digest that is later than this gives way to the next."""


@dataclass(frozen=True)
class DigestJob:
    """Chooses the posts of each digest that is due, and queues it in the outbox."""

    database: Database
    recommender: Recommender
    clock: Clock

    async def run(self) -> None:
        async with self.database.transaction() as tx:
            await digests.undo_fast_clock(tx, self.clock())
            waiting = await digests.due(tx, self.clock())
        for due in waiting:
            try:
                await self._queue(due, await self._picks(due))
            except Exception as error:
                if isinstance(error, RankingUnavailable) or is_transient(error):
                    raise
                log.exception("The digest of reader %d failed", due.reader.id)

    async def _picks(self, due: DueDigest) -> list[Recommendation]:
        reader, cadence = due.reader, due.reader.notifications.cadence
        is_late = self.clock() - due.since > LATEST.get(cadence, timedelta.min)
        if reader.has_blocked_bot or reader.is_banned or is_late:
            return []
        if due.attempts >= MOST_ATTEMPTS:
            log.error("Gave up on a digest of reader %d, who will get the next one", reader.id)
            return []
        if due.attempts:  # While the ranking is down for everybody, this one's tries are not spent.
            await self.recommender.health()
        async with self.database.transaction() as tx:
            await digests.count_attempt(tx, due)
        max_age = timedelta(weeks=1) if cadence is Cadence.WEEKLY else None
        async with asyncio.timeout(HANG_SECONDS):
            return await self.recommender.page(reader.id, MOST_POSTS, max_age)

    async def _queue(self, due: DueDigest, picks: list[Recommendation]) -> None:
        reader, now = due.reader, self.clock()
        # One transaction, so that a crash leaves the digest either due or queued, and never both.
        async with self.database.transaction() as tx:
            if not await digests.move_on(tx, reader, due.since, now) or len(picks) < FEWEST_POSTS:
                return
            digest_id = await digests.create(tx, reader.id, now)
            impression = ImpressionContext(Surface.DIGEST, digest_id=digest_id)
            for pick in picks:
                await cards.log(tx, reader.id, pick, impression, now)
            await outbox.put(tx, Notice(reader.id, NoticeKind.DIGEST, {"id": digest_id}), now)
