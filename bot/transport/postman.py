"""Drains the outbox."""

import asyncio
import logging
from dataclasses import dataclass, field
from datetime import timedelta

from aiogram import Bot
from aiogram.exceptions import TelegramForbiddenError, TelegramRetryAfter

from bot.notices import notice_screens
from bot.texts import Texts
from domain.clock import Clock
from storage import outbox, readers
from storage.database import OUTAGES, Database
from storage.outbox import Notice
from storage.readers import Reader

log = logging.getLogger(__name__)

# Also the pace within one chat, since a round takes one notice a reader.
ROUND_SECONDS = 1
NOTICES_PER_ROUND = 20


@dataclass(frozen=True)
class Postman:
    bot: Bot
    database: Database
    texts: Texts
    clock: Clock
    _busy: set[int] = field(default_factory=set)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            while True:
                await asyncio.sleep(ROUND_SECONDS)
                try:
                    async with self.database.transaction() as tx:
                        due = await outbox.take_due(tx, self.clock(), self._busy, NOTICES_PER_ROUND)
                except OUTAGES:
                    continue
                for reader, notice in due:
                    self._busy.add(notice.reader_id)
                    tasks.create_task(self._attempt(reader, notice))

    async def _attempt(self, reader: Reader, notice: Notice) -> None:
        try:
            await self._deliver(reader, notice)
        except Exception:
            # It may have arrived all the same, so it is not sent again.
            log.exception("A %s notice for reader %d failed", notice.kind, notice.reader_id)
        finally:
            self._busy.discard(notice.reader_id)

    async def _deliver(self, reader: Reader, notice: Notice) -> None:
        async with self.database.transaction() as tx:
            screens = await notice_screens(tx, notice, self.texts[reader.language])
        try:
            for screen in screens:
                await screen.send(self.bot, reader.telegram_id)
        except TelegramRetryAfter as error:
            async with self.database.transaction() as tx:
                await outbox.put(tx, notice, self.clock() + timedelta(seconds=error.retry_after))
        except TelegramForbiddenError:
            async with self.database.transaction() as tx:
                await readers.set_blocked_bot(tx, reader.telegram_id, True)
                await outbox.put(tx, notice, self.clock())
