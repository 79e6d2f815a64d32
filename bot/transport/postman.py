"""Drains the outbox."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from aiogram import Bot
from aiogram.exceptions import (
    AiogramError,
    ClientDecodeError,
    TelegramForbiddenError,
    TelegramNetworkError,
    TelegramRetryAfter,
    TelegramServerError,
)
from aiohttp import ClientConnectorError

from bot.notices import notice_screens
from bot.texts import Texts
from bot.transport.proxy import PROXY_FAULTS
from domain.clock import Clock
from storage import outbox, readers
from storage.database import OUTAGES, Database
from storage.outbox import Notice
from storage.readers import Reader

log = logging.getLogger(__name__)

# Also the pace within one chat, since a round takes one notice a reader.
ROUND_SECONDS = 1
NOTICES_PER_ROUND = 20
GRACE_SECONDS = 5


@dataclass
class Postman:
    bot: Bot
    database: Database
    texts: Texts
    clock: Clock
    _sending: dict[int, asyncio.Task[None]] = field(default_factory=dict)
    """By reader."""
    _is_cut_off: bool = False

    async def run(self) -> None:
        try:
            while True:
                await asyncio.sleep(ROUND_SECONDS)
                with suppress(AiogramError, *OUTAGES):
                    await self._round()
        finally:
            # These have left the outbox, so a restart would not make up for them.
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.gather(*self._sending.values()), GRACE_SECONDS)

    async def _round(self) -> None:
        if self._is_cut_off:  # Or an outage would swallow a whole broadcast.
            await self.bot.get_me()
            self._is_cut_off = False
        async with self.database.transaction() as tx:
            due = await outbox.take_due(tx, self.clock(), set(self._sending), NOTICES_PER_ROUND)
        for reader, notice in due:
            self._sending[reader.id] = asyncio.create_task(self._attempt(reader, notice))

    async def _attempt(self, reader: Reader, notice: Notice) -> None:
        try:
            await self._deliver(reader, notice)
        except Exception:
            log.exception("A %s notice for reader %d failed", notice.kind, notice.reader_id)
        finally:
            del self._sending[reader.id]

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
        except (TelegramNetworkError, TelegramServerError, ClientDecodeError) as error:
            self._is_cut_off = True
            log.warning("A %s notice for reader %d failed: %s", notice.kind, reader.id, error)
            # Once connected, it may have arrived all the same, and so is not sent again.
            if isinstance(error.__cause__, (ClientConnectorError, *PROXY_FAULTS)):
                async with self.database.transaction() as tx:
                    await outbox.put(tx, notice, self.clock())
