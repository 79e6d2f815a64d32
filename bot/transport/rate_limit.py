"""The one rate limiter that everything sent to Telegram passes."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic

from aiogram import Bot
from aiogram.client.session.middlewares.base import BaseRequestMiddleware, NextRequestMiddlewareType
from aiogram.exceptions import TelegramRetryAfter
from aiogram.methods import Response, TelegramMethod
from aiogram.methods.base import TelegramType
from aiolimiter import AsyncLimiter

MESSAGES_PER_SECOND = 30
LONGEST_WAIT_SECONDS = 60


class RateLimiter(BaseRequestMiddleware):
    """Keeps under Telegram's ceiling, and holds a chat back for as long as a 429 says.

    A short hold is waited out here. A long one, or many in a row, is raised as TelegramRetryAfter,
    so that the caller can put its work somewhere that survives a restart.
    """

    def __init__(self, on_long_hold: Callable[[int, int], Awaitable[None]]) -> None:
        self._on_long_hold = on_long_hold
        self._limiter = AsyncLimiter(MESSAGES_PER_SECOND, 1)
        self._held_until: dict[object, float] = {}

    async def __call__(
        self,
        make_request: NextRequestMiddlewareType[TelegramType],
        bot: Bot,
        method: TelegramMethod[TelegramType],
    ) -> Response[TelegramType]:
        chat_id = getattr(method, "chat_id", None)
        if chat_id is None:
            return await make_request(bot, method)
        deadline = monotonic() + LONGEST_WAIT_SECONDS
        while True:
            while (wait := self._held_until.get(chat_id, 0) - monotonic()) > 0:
                if monotonic() + wait > deadline:
                    raise TelegramRetryAfter(method, "The chat is on hold", int(wait) + 1)
                await asyncio.sleep(wait)
            self._held_until.pop(chat_id, None)
            if method.__api_method__.startswith("send"):
                await self._limiter.acquire()
            try:
                return await make_request(bot, method)
            except TelegramRetryAfter as error:
                is_news = chat_id not in self._held_until
                self._held_until[chat_id] = monotonic() + error.retry_after
                if is_news and error.retry_after > LONGEST_WAIT_SECONDS:
                    await self._on_long_hold(chat_id, error.retry_after)
