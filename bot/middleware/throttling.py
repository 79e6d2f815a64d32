"""Slows down a chat that sends more than a person can.

Nothing is dropped. Each chat's updates wait in a queue of their own, so no other chat is delayed.
"""

from dataclasses import dataclass
from typing import Any

from aiogram.enums import ChatType
from aiogram.types import TelegramObject
from aiolimiter import AsyncLimiter
from cachetools import TTLCache

from bot.middleware.access import Handler
from bot.ui.screens import if_possible

BURST = 300
"""Room for 100 forwarded posts and a tap on each."""
UPDATES_PER_SECOND = 10
QUIET_SECONDS = 60
"""After which a chat starts afresh."""
CHATS_REMEMBERED = 100_000


@dataclass
class _Allowance:
    """One chat's rate limit, and whether the chat has been told that it hit it."""

    limiter: AsyncLimiter
    was_told: bool = False


class Throttling:
    """Middleware that needs `t`."""

    def __init__(self) -> None:
        self._chats: TTLCache[int, _Allowance] = TTLCache(CHATS_REMEMBERED, QUIET_SECONDS)

    async def __call__(self, handler: Handler, update: TelegramObject, data: dict[str, Any]) -> Any:
        if chat := data.get("event_chat"):
            allowance = self._allowance(chat.id)
            is_flooding = not allowance.limiter.has_capacity()
            if is_flooding and not allowance.was_told and chat.type == ChatType.PRIVATE:
                allowance.was_told = True
                text = data["t"]("too-fast", limit=UPDATES_PER_SECOND)
                await if_possible(data["bot"].send_message(chat.id, text))
            await allowance.limiter.acquire()
        return await handler(update, data)

    def _allowance(self, chat_id: int) -> _Allowance:
        known = self._chats.get(chat_id)
        # Stored anew each time, since only that puts its expiry off.
        self._chats[chat_id] = known or _Allowance(AsyncLimiter(BURST, BURST / UPDATES_PER_SECOND))
        return self._chats[chat_id]
