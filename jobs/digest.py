"""Prepares the digests that are due. The bot sends them from the outbox."""

import asyncio
import logging
from dataclasses import dataclass
from datetime import timedelta

from domain.cards import Pick
from domain.clock import Clock
from domain.errors import RankingUnavailable
from domain.events import Context
from domain.routine import Cadence
from recommender.interface import Recommender
from storage import cards, digests, outbox
from storage.cards import Occasion
from storage.database import Database
from storage.digests import Due
from storage.outages import is_outage
from storage.outbox import Notice, NoticeKind

log = logging.getLogger(__name__)

FEWEST_POSTS, MOST_POSTS = 5, 7
MOST_ATTEMPTS = 5
HANG_SECONDS = 180  # Longer than a call waits for the models to load.
LATEST = {Cadence.DAILY: timedelta(hours=6), Cadence.WEEKLY: timedelta(days=2)}
"""After an outage, a digest that is later than this gives way to the next."""


@dataclass(frozen=True)
class Digests:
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
                if isinstance(error, RankingUnavailable) or is_outage(error):
                    raise
                log.exception("The digest of reader %d failed", due.reader.id)

    async def _picks(self, due: Due) -> list[Pick]:
        reader, cadence = due.reader, due.reader.routine.cadence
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

    async def _queue(self, due: Due, picks: list[Pick]) -> None:
        reader, now = due.reader, self.clock()
        # One transaction, so that a crash leaves the digest either due or queued, and never both.
        async with self.database.transaction() as tx:
            if not await digests.move_on(tx, reader, due.since, now) or len(picks) < FEWEST_POSTS:
                return
            digest_id = await digests.create(tx, reader.id, now)
            occasion = Occasion(Context.DIGEST, digest_id=digest_id)
            for pick in picks:
                await cards.log(tx, reader.id, pick, occasion, now)
            await outbox.put(tx, Notice(reader.id, NoticeKind.DIGEST, {"id": digest_id}), now)
