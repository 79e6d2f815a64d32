"""Handles each chat's updates in order, and different chats side by side."""

import asyncio
import logging
from collections import deque

from aiogram import Bot, Dispatcher
from aiogram.dispatcher.middlewares.user_context import UserContextMiddleware
from aiogram.enums import ChatType
from aiogram.exceptions import TelegramForbiddenError, TelegramRetryAfter
from aiogram.types import Update

from bot.screens import if_possible
from bot.texts import Texts, language_of
from storage import inbox, readers
from storage.database import OUTAGES, Database

log = logging.getLogger(__name__)

RETRY_SECONDS = (0.5, 3)


class Lanes:
    def __init__(
        self,
        bot: Bot,
        dispatcher: Dispatcher,
        database: Database,
        texts: Texts,
        tasks: asyncio.TaskGroup,
    ) -> None:
        self._bot = bot
        self._dispatcher = dispatcher
        self._database = database
        self._texts = texts
        self._tasks = tasks
        self._waiting: dict[int | None, deque[tuple[int, Update]]] = {}

    def queue(self, inbox_id: int, update: Update) -> None:
        chat_id = UserContextMiddleware.resolve_event_context(update).chat_id
        if chat_id not in self._waiting:
            self._waiting[chat_id] = deque()
            self._tasks.create_task(self._drain(chat_id))
        self._waiting[chat_id].append((inbox_id, update))

    async def _drain(self, chat_id: int | None) -> None:
        lane = self._waiting[chat_id]
        while lane:
            inbox_id, update = lane.popleft()
            is_blocked = False
            try:
                await self._handle(inbox_id, update)
            except TelegramForbiddenError:
                is_blocked = True
            except Exception:
                log.exception("Gave up on update %d", update.update_id)
                await self._apologise(update)
            await self._finish(inbox_id, chat_id if is_blocked else None)
        del self._waiting[chat_id]

    async def _handle(self, inbox_id: int, update: Update) -> None:
        """Handlers are idempotent, so one that fails half-way is simply run again."""
        delays = iter(RETRY_SECONDS)
        while True:
            try:
                await self._dispatcher.feed_update(self._bot, update, cause=inbox_id)
                return
            except TelegramRetryAfter as error:
                await asyncio.sleep(error.retry_after)
            except TelegramForbiddenError:
                raise
            except Exception as error:
                if (delay := next(delays, None)) is None:
                    raise
                log.warning("Update %d failed, and will be retried: %r", update.update_id, error)
                await asyncio.sleep(delay)
                await self._database.wait_until_available()

    async def _finish(self, inbox_id: int, blocked_by: int | None) -> None:
        while True:
            try:
                async with self._database.transaction() as tx:
                    await inbox.mark_handled(tx, inbox_id)
                    if blocked_by is not None:
                        await readers.set_blocked_bot(tx, blocked_by, True)
                return
            except OUTAGES:
                await asyncio.sleep(RETRY_SECONDS[-1])

    async def _apologise(self, update: Update) -> None:
        context = UserContextMiddleware.resolve_event_context(update)
        if context.user and context.chat and context.chat.type == ChatType.PRIVATE:
            say = self._texts[language_of(context.user.language_code)]
            await if_possible(self._bot.send_message(context.chat.id, say("failed")))
