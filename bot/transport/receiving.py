"""What polling and a webhook have in common."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable

from aiogram import Bot
from aiogram.exceptions import (
    AiogramError,
    TelegramRetryAfter,
    TelegramUnauthorizedError,
)
from aiogram.utils.backoff import Backoff

from bot.transport import retry
from bot.transport.chat_queues import ChatQueues
from bot.transport.retry import Result, retry_on_db_outage
from winnow.db.database import Database
from winnow.domain.errors import WinnowError

log = logging.getLogger(__name__)

BAD_TOKEN = "Telegram does not accept WINNOW_BOT_TOKEN. Copy it again from @BotFather."


class Receiver(ABC):
    is_exclusive: bool
    """Whether no other bot process may run beside it."""

    def __init__(self, bot: Bot, database: Database) -> None:
        self.reaches_telegram = True
        self._bot = bot
        self._database = database

    @abstractmethod
    async def run(self, queues: ChatQueues, update_types: list[str]) -> None:
        """Feeds the queues until cancelled, or until only the operator can help."""

    async def _insist(self, call: Callable[[], Awaitable[Result]]) -> Result:
        """Outlasts every failure of Telegram's but a revoked token."""
        backoff = Backoff(retry.BACKOFF)
        while True:
            try:
                result = await retry_on_db_outage(call)
            except TelegramUnauthorizedError:
                raise WinnowError(BAD_TOKEN) from None
            except TelegramRetryAfter as error:
                await asyncio.sleep(error.retry_after)
            except AiogramError as error:
                self.reaches_telegram = False
                log.warning("Telegram failed, and will be asked again: %s", error)
                await backoff.asleep()
            else:
                self.reaches_telegram = True
                return result
