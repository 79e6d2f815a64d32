"""Long polling that stores each update before the next request confirms it.

aiogram's own loop confirms first, and loses what a crash interrupts.
"""

import asyncio
import logging
from functools import partial

from aiogram import Bot
from aiogram.exceptions import (
    AiogramError,
    TelegramConflictError,
    TelegramNotFound,
    TelegramUnauthorizedError,
)
from aiogram.methods import TelegramMethod
from aiogram.types import User
from tenacity import RetryCallState, retry, retry_if_exception_type

from bot.transport.chat_queues import ChatQueues, RawUpdate
from bot.transport.receiving import BAD_TOKEN, Receiver
from bot.transport.retry import backoff, retry_on_db_outage
from winnow.db.errors import last_error
from winnow.db.operations import webhooks
from winnow.domain.errors import WinnowError

log = logging.getLogger(__name__)

POLL_SECONDS = 25
CONFLICTS_TOLERATED = 5
ATTEMPTS_PER_WARNING = 40
SIGN_IN_SECONDS = 15  # Where Telegram is blocked, a request often just hangs.
FOREIGN_WEBHOOK = (
    "Another program has set a webhook for this token, so Winnow would get no messages. "
    "If that program is still needed, make a new bot in @BotFather. If not, stop it and "
    "open https://api.telegram.org/bot<token>/deleteWebhook with your token filled in."
)


class TelegramUnreachable(WinnowError):  # noqa: N818
    """The network or the proxy is at fault, and the token may well be right."""


class _GetRawUpdates(TelegramMethod[list[RawUpdate]]):
    """aiogram's own method fails the whole batch over one update that it cannot decode."""

    __returning__ = list[RawUpdate]
    __api_method__ = "getUpdates"

    offset: int | None
    timeout: int
    allowed_updates: list[str]


async def sign_in(bot: Bot) -> User:
    try:
        async with asyncio.timeout(SIGN_IN_SECONDS):
            return await bot.me()
    except (TelegramUnauthorizedError, TelegramNotFound):
        raise WinnowError(BAD_TOKEN) from None
    except (AiogramError, TimeoutError) as error:
        raise TelegramUnreachable(
            f"Cannot reach Telegram: {str(error) or 'it does not answer'}\nCheck the network. "
            "Where Telegram is blocked, name a working proxy in WINNOW_PROXY."
        ) from None


def _log_unreachable(state: RetryCallState) -> None:
    if (state.attempt_number - 1) % ATTEMPTS_PER_WARNING == 0:
        log.warning("%s Winnow waits, and keeps trying.", last_error(state))


@retry(
    retry=retry_if_exception_type(TelegramUnreachable), wait=backoff, before_sleep=_log_unreachable
)
async def wait_for_telegram(bot: Bot) -> None:
    """A server may boot before its network or its proxy does. A wrong token ends the wait."""
    await sign_in(bot)


class Polling(Receiver):
    """Receives updates by asking Telegram for them."""

    is_exclusive = True
    _conflicts = 0

    async def run(self, queues: ChatQueues, update_types: list[str]) -> None:
        offset = None
        while True:
            updates = await self._retry(partial(self._ask, offset, update_types))
            if updates:
                await retry_on_db_outage(partial(queues.receive, updates))
            offset = updates[-1]["update_id"] + 1 if updates else None

    async def _ask(self, offset: int | None, update_types: list[str]) -> list[RawUpdate]:
        # After a failure it does not wait for news, so that a recovery is known at once.
        seconds = POLL_SECONDS if self.reaches_telegram or self._conflicts else 0
        request = _GetRawUpdates(offset=offset, timeout=seconds, allowed_updates=update_types)
        try:
            updates = await self._bot(request, request_timeout=POLL_SECONDS + 10)
        except TelegramConflictError as conflict:
            if await self._delete_own_webhook():
                return []
            self._conflicts += 1
            if self._conflicts > CONFLICTS_TOLERATED:
                raise WinnowError(
                    f"Another program is using this bot's token. Telegram says: {conflict.message}"
                ) from None
            raise
        self._conflicts = 0
        return updates

    async def _delete_own_webhook(self) -> bool:
        """Returns whether there was one. Nobody serves it, or we would not have been let in."""
        if not (url := (await self._bot.get_webhook_info()).url):
            return False
        async with self._database.transaction() as tx:
            if not await webhooks.is_ours(tx, url):
                raise WinnowError(FOREIGN_WEBHOOK)
        await self._bot.delete_webhook()
        log.info("WINNOW_WEBHOOK_URL is not set, so the webhook is deleted and the bot polls")
        return True
