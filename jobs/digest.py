"""Prepares the digests that are due. The bot sends them from the outbox."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta

from domain.clock import Clock
from domain.errors import RankingUnavailable
from domain.events import Context
from domain.routine import Cadence
from recommender.interface import Recommender
from storage import cards, digests, outbox
from storage.cards import Occasion
from storage.database import Database
from storage.outbox import Notice, NoticeKind
from storage.readers import Reader

log = logging.getLogger(__name__)

FEWEST_POSTS, MOST_POSTS = 5, 7
LATEST = {Cadence.DAILY: timedelta(hours=6), Cadence.WEEKLY: timedelta(days=2)}
"""After an outage, a digest that is later than this gives way to the next."""


@dataclass(frozen=True)
class Digests:
    database: Database
    recommender: Recommender
    clock: Clock

    async def run(self) -> None:
        async with self.database.transaction() as tx:
            due = await digests.due(tx, self.clock())
        for reader, due_at in due:
            try:
                await self._prepare(reader, due_at)
            except RankingUnavailable:
                raise
            except Exception:
                log.exception("The digest of reader %d failed, and will be tried again", reader.id)

    async def _prepare(self, reader: Reader, due_at: datetime) -> None:
        now, routine, picks = self.clock(), reader.routine, []
        is_away = reader.has_blocked_bot or reader.is_banned
        if not is_away and now - due_at <= LATEST.get(routine.cadence, timedelta.min):
            max_age = timedelta(weeks=1) if routine.cadence is Cadence.WEEKLY else None
            picks = await self.recommender.page(reader.id, MOST_POSTS, max_age)
        # One transaction, so that a crash leaves the digest either due or queued, and never both.
        async with self.database.transaction() as tx:
            if not await digests.move_on(tx, reader, due_at, now) or len(picks) < FEWEST_POSTS:
                return
            digest_id = await digests.create(tx, reader.id, now)
            occasion = Occasion(Context.DIGEST, digest_id=digest_id)
            for pick in picks:
                await cards.log(tx, reader.id, pick, occasion, now)
            await outbox.put(tx, Notice(reader.id, NoticeKind.DIGEST, {"id": digest_id}), now)
