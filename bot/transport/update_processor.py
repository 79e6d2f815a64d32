"""Sees one stored update through the dispatcher, whatever goes wrong with it."""

import asyncio
import logging
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from time import perf_counter

from aiogram import Bot, Dispatcher
from aiogram.dispatcher.middlewares.user_context import UserContextMiddleware
from aiogram.enums import ChatType
from aiogram.exceptions import TelegramAPIError, TelegramForbiddenError, TelegramRetryAfter
from aiogram.types import Update
from prometheus_client import Histogram
from pydantic import ValidationError

from bot.transport.retry import retry_on_db_outage
from bot.ui.screens import if_possible
from bot.ui.translator import Translations, language_of
from winnow.db.accounts import readers
from winnow.db.database import Database
from winnow.db.operations.inbox import StoredUpdate
from winnow.domain.errors import WinnowError

log = logging.getLogger(__name__)

RETRY_SECONDS = (0.5, 3)
HANG_SECONDS = 180
MOST_REPLAYS = 5


class UpdateOutcome(StrEnum):
    HANDLED = "handled"
    BLOCKED = "blocked"
    FAILED = "failed"


def _timings() -> Histogram:
    meaning = "From taking an update up to the end of its replies, such as a tap's next card."
    return Histogram("winnow_update_seconds", meaning, ["kind", "outcome"], registry=None)


@dataclass(frozen=True)
class UpdateProcessor:
    bot: Bot
    dispatcher: Dispatcher
    database: Database
    texts: Translations
    timings: Histogram = field(default_factory=_timings)

    async def handle(self, entry: StoredUpdate) -> None:
        started = perf_counter()
        try:
            update = Update.model_validate_json(entry.payload, context={"bot": self.bot})
        except ValidationError as error:
            # Without the values, which are readers' messages.
            fault = error.errors()[0]
            log.warning(
                "Skipped an update that cannot be decoded: %s %s", fault["loc"], fault["type"]
            )
            return
        outcome = await self._outcome(entry, update)
        self.timings.labels(_kind(update), outcome).observe(perf_counter() - started)

    async def _outcome(self, entry: StoredUpdate, update: Update) -> UpdateOutcome:
        try:
            if entry.replays >= MOST_REPLAYS:
                raise WinnowError("the bot has stopped each time that it took the update up")
            await self._with_retries(entry, update)
        except TelegramForbiddenError:
            await retry_on_db_outage(partial(self._note_block, update))
            return UpdateOutcome.BLOCKED
        except (WinnowError, TelegramAPIError) as error:
            log.error("Gave up on update %d: %s", update.update_id, error)
        except Exception:
            log.exception("Gave up on update %d", update.update_id)
        else:
            return UpdateOutcome.HANDLED
        await self._apologise(update)
        return UpdateOutcome.FAILED

    async def _with_retries(self, entry: StoredUpdate, update: Update) -> None:
        """Handlers are idempotent, so one that fails half-way is simply run again."""
        delays = iter(RETRY_SECONDS)
        while True:
            try:
                return await retry_on_db_outage(partial(self._once, entry, update))
            except TelegramRetryAfter as error:
                await asyncio.sleep(error.retry_after)
            except TelegramForbiddenError:
                raise
            except Exception as error:
                if (delay := next(delays, None)) is None:
                    raise
                log.warning("Update %d failed, and will be retried: %r", update.update_id, error)
                await asyncio.sleep(delay)

    async def _once(self, entry: StoredUpdate, update: Update) -> None:
        async with asyncio.timeout(HANG_SECONDS):
            await self.dispatcher.feed_update(self.bot, update, inbox_id=entry.id)

    async def _note_block(self, update: Update) -> None:
        if chat := UserContextMiddleware.resolve_event_context(update).chat:
            async with self.database.transaction() as tx:
                await readers.set_blocked_bot(tx, chat.id, True)

    async def _apologise(self, update: Update) -> None:
        context = UserContextMiddleware.resolve_event_context(update)
        if context.user and context.chat and context.chat.type == ChatType.PRIVATE:
            t = self.texts[language_of(context.user.language_code)]
            await if_possible(self.bot.send_message(context.chat.id, t("failed")))


def _kind(update: Update) -> str:
    """`Update.event_type` raises on a kind that aiogram does not know."""
    known = update.model_fields_set - {"update_id", *(update.model_extra or ())}
    return min(known, default="unknown")
