"""What polling and a webhook have in common."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable

from aiogram import Bot
from aiogram.exceptions import AiogramError, TelegramUnauthorizedError
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type

from bot.transport.chat_queues import ChatQueues
from bot.transport.retry import Result, backoff, retry_on_rate_limit
from winnow.db.database import Database
from winnow.db.errors import last_error
from winnow.domain.errors import WinnowError

log = logging.getLogger(__name__)

BAD_TOKEN = "Telegram does not accept WINNOW_BOT_TOKEN. Copy it again from @BotFather."


class Receiver(ABC):
    """A way for updates to get from Telegram into the chat queues."""

    is_exclusive: bool
    """Whether no other bot process may run beside it."""

    def __init__(self, bot: Bot, database: Database) -> None:
        self.reaches_telegram = True
        self._bot = bot
        self._database = database

    @abstractmethod
    async def run(self, queues: ChatQueues, update_types: list[str]) -> None:
        """Feeds the queues until cancelled, or until only the operator can help."""

    async def _retry(self, call: Callable[[], Awaitable[Result]]) -> Result:
        """Outlasts every failure of Telegram's but a revoked token."""
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(AiogramError), wait=backoff, before_sleep=self._on_failure
        )
        return await retrying(self._attempt, call)

    async def _attempt(self, call: Callable[[], Awaitable[Result]]) -> Result:
        try:
            result = await retry_on_rate_limit(call)
        except TelegramUnauthorizedError:
            raise WinnowError(BAD_TOKEN) from None
        self.reaches_telegram = True
        return result

    def _on_failure(self, state: RetryCallState) -> None:
        self.reaches_telegram = False
        log.warning("Telegram failed, and will be asked again: %s", last_error(state))
