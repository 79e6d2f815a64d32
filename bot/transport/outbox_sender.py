"""Drains the outbox."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import partial

from aiogram import Bot
from aiogram.exceptions import (
    AiogramError,
    TelegramBadRequest,
    TelegramForbiddenError,
    TelegramRetryAfter,
)

from bot.transport.retry import retry_on_db_outage
from bot.ui.notices import notice_screens
from bot.ui.screens import Screen
from bot.ui.translator import Translations
from winnow.db.accounts import readers
from winnow.db.accounts.readers import Reader
from winnow.db.database import Database
from winnow.db.errors import cause_of, is_transient
from winnow.db.interactions import digests
from winnow.db.operations import outbox
from winnow.db.operations.outbox import Notice, NoticeKind
from winnow.domain.clock import Clock

log = logging.getLogger(__name__)

# Also the pace within one chat, since a round takes one notice a reader.
ROUND_SECONDS = 1
NOTICES_PER_ROUND = 20
MOST_UNDER_WAY = 40
"""These have left the outbox, so they are all that a crash can cost."""
GRACE_SECONDS = 5
_SENT = "messages_sent"
"""Among the facts of a notice that was refused half-way."""


@dataclass
class OutboxSender:
    """Sends the notices that jobs leave in the outbox, one at a time to each reader."""

    bot: Bot
    database: Database
    texts: Translations
    clock: Clock
    _sending: dict[int, asyncio.Task[None]] = field(default_factory=dict)
    """By reader."""
    _is_cut_off: bool = False

    async def run(self) -> None:
        try:
            while True:
                await asyncio.sleep(ROUND_SECONDS)
                with suppress(AiogramError):
                    await retry_on_db_outage(self._round)
        finally:
            with suppress(TimeoutError):
                await asyncio.wait_for(asyncio.gather(*self._sending.values()), GRACE_SECONDS)

    async def _round(self) -> None:
        room = min(NOTICES_PER_ROUND, MOST_UNDER_WAY - len(self._sending))
        if self._is_cut_off:  # Or an outage would swallow a whole broadcast.
            await self.bot.get_me()
            room = min(room, 1)
        async with self.database.transaction() as tx:
            due = await outbox.take_due(tx, self.clock(), set(self._sending), room)
        for reader, notice in due:
            self._sending[reader.id] = asyncio.create_task(self._attempt(reader, notice))

    async def _attempt(self, reader: Reader, notice: Notice) -> None:
        try:
            await self._deliver(reader, notice)
        except Exception as error:
            if is_transient(error):
                log.error("A %s notice could not be put back: %s", notice.kind, cause_of(error))
            else:
                log.exception("A %s notice for reader %d failed", notice.kind, reader.id)
        finally:
            del self._sending[reader.id]

    async def _deliver(self, reader: Reader, notice: Notice) -> None:
        screens = await retry_on_db_outage(partial(self._screens, reader, notice))
        for number in range(notice.facts.get(_SENT, 0), len(screens)):
            rest = replace(notice, facts=notice.facts | {_SENT: number}) if number else notice
            try:
                await screens[number].send(self.bot, reader.telegram_id)
            except TelegramRetryAfter as error:
                self._is_cut_off = True
                async with self.database.transaction() as tx:
                    await outbox.put(tx, rest, self.clock() + timedelta(seconds=error.retry_after))
                return
            except TelegramForbiddenError:
                async with self.database.transaction() as tx:
                    await readers.set_blocked_bot(tx, reader.telegram_id, True)
                    await outbox.put(tx, rest, self.clock())
                return
            except AiogramError as error:
                # It is either at fault itself or may have arrived, and so is not sent again.
                self._is_cut_off = not isinstance(error, TelegramBadRequest)
                log.warning("A %s notice for reader %d failed: %s", notice.kind, reader.id, error)
            else:
                self._is_cut_off = False

    async def _screens(self, reader: Reader, notice: Notice) -> list[Screen]:
        async with self.database.transaction() as tx:
            if notice.kind is NoticeKind.DIGEST and await digests.take_back_if_outdated(
                tx, reader.id, notice.facts["id"], self.clock()
            ):
                return []
            return await notice_screens(tx, notice, self.texts[reader.language])
