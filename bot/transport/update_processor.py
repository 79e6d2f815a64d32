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
from aiogram.exceptions import TelegramAPIError, TelegramForbiddenError
from aiogram.types import Update
from prometheus_client import Histogram
from pydantic import ValidationError
from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt, wait_chain, wait_fixed

from bot.transport.retry import retry_on_db_outage, retry_on_rate_limit
from bot.ui.screens import if_possible
from bot.ui.translator import Translations, language_of
from winnow.db.accounts import readers
from winnow.db.database import Database
from winnow.db.errors import last_error
from winnow.db.operations.inbox import StoredUpdate
from winnow.domain.errors import WinnowError

log = logging.getLogger(__name__)

RETRY_SECONDS = (0.5, 3)
HANG_SECONDS = 180
MOST_REPLAYS = 5


class UpdateOutcome(StrEnum):
    """How handling an update ended, as the metrics label it."""

    HANDLED = "handled"
    BLOCKED = "blocked"
    FAILED = "failed"


def _timings() -> Histogram:
    meaning = "From taking an update up to the end of its replies, such as a tap's next card."
    return Histogram("winnow_update_seconds", meaning, ["kind", "outcome"], registry=None)


@dataclass(frozen=True)
class UpdateProcessor:
    """Feeds an update to the dispatcher, retries it, and apologises if it still fails."""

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
        await AsyncRetrying(
            retry=retry_if_exception(_is_retryable),
            stop=stop_after_attempt(len(RETRY_SECONDS) + 1),
            wait=wait_chain(*map(wait_fixed, RETRY_SECONDS)),
            before_sleep=lambda state: log.warning(
                "Update %d failed, and will be retried: %r", update.update_id, last_error(state)
            ),
            reraise=True,
        )(retry_on_rate_limit, partial(self._once, entry, update))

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


def _is_retryable(error: BaseException) -> bool:
    return isinstance(error, Exception) and not isinstance(error, TelegramForbiddenError)


def _kind(update: Update) -> str:
    """`Update.event_type` raises on a kind that aiogram does not know."""
    known = update.model_fields_set - {"update_id", *(update.model_extra or ())}
    return min(known, default="unknown")
