"""Long polling that stores each update before the next request confirms it.

aiogram's own loop confirms first, and loses what a crash interrupts.
"""

import asyncio
import json
import logging
from typing import Any

from aiogram import Bot
from aiogram.exceptions import (
    AiogramError,
    TelegramConflictError,
    TelegramNotFound,
    TelegramRetryAfter,
    TelegramUnauthorizedError,
)
from aiogram.methods import TelegramMethod
from aiogram.types import Update, User
from aiogram.utils.backoff import Backoff, BackoffConfig
from pydantic import ValidationError

from bot.transport.lanes import Lanes
from domain.clock import Clock
from domain.errors import WinnowError
from storage import inbox
from storage.database import OUTAGES, Database

log = logging.getLogger(__name__)

POLL_SECONDS = 25
CONFLICTS_TOLERATED = 5
_BACKOFF = BackoffConfig(min_delay=0.5, max_delay=30, factor=1.7, jitter=0.1)
_BAD_TOKEN = "Telegram does not accept WINNOW_BOT_TOKEN. Copy it again from @BotFather."


class _GetRawUpdates(TelegramMethod[list[dict[str, Any]]]):
    """aiogram's own method fails the whole batch over one update that it cannot decode."""

    __returning__ = list[dict[str, Any]]
    __api_method__ = "getUpdates"

    offset: int | None
    timeout: int
    allowed_updates: list[str]


async def sign_in(bot: Bot) -> User:
    try:
        return await bot.me()
    except (TelegramUnauthorizedError, TelegramNotFound):
        raise WinnowError(_BAD_TOKEN) from None
    except AiogramError as error:
        raise WinnowError(
            f"Cannot reach Telegram: {error}\nCheck the network. Where Telegram is blocked, name a "
            "working proxy in WINNOW_TELEGRAM_PROXY."
        ) from None


async def poll(
    bot: Bot, database: Database, lanes: Lanes, update_types: list[str], clock: Clock
) -> None:
    """Runs until cancelled. It begins with what an earlier run stored and did not finish."""
    offset, queued_up_to, conflicts = None, 0, 0
    backoff = Backoff(_BACKOFF)
    updates: list[dict[str, Any]] = []
    while True:
        try:
            async with database.transaction() as tx:
                if updates:
                    await inbox.receive(tx, list(map(json.dumps, updates)), clock())
                waiting = await inbox.unhandled(tx, after=queued_up_to)
            for queued_up_to, payload in waiting:
                await _hand_over(bot, database, lanes, queued_up_to, payload)
            offset = updates[-1]["update_id"] + 1 if updates else None
            request = _GetRawUpdates(
                offset=offset, timeout=POLL_SECONDS, allowed_updates=update_types
            )
            updates = await bot(request, request_timeout=POLL_SECONDS + 10)
            conflicts = 0
            backoff.reset()
        except TelegramUnauthorizedError:
            raise WinnowError(_BAD_TOKEN) from None
        except TelegramRetryAfter as error:
            await asyncio.sleep(error.retry_after)
        except TelegramConflictError as error:
            conflicts += 1
            if conflicts > CONFLICTS_TOLERATED:
                raise WinnowError(
                    f"Another program is using this bot's token. Telegram says: {error.message}"
                ) from None
            await backoff.asleep()
        except (AiogramError, *OUTAGES) as error:
            log.warning("Polling failed, and will be tried again: %s", error)
            await backoff.asleep()


async def _hand_over(
    bot: Bot, database: Database, lanes: Lanes, inbox_id: int, payload: str
) -> None:
    try:
        lanes.queue(inbox_id, Update.model_validate_json(payload, context={"bot": bot}))
    except ValidationError as error:
        # Without the values, which are readers' messages.
        fault = error.errors()[0]
        log.warning("Skipped an update that cannot be decoded: %s %s", fault["loc"], fault["type"])
        async with database.transaction() as tx:
            await inbox.mark_handled(tx, inbox_id)
