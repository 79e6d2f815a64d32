"""Tells a reader which limit stopped a handler."""

from aiogram import Bot, Router
from aiogram.filters import ExceptionTypeFilter
from aiogram.types import ErrorEvent

from bot.screens import if_possible
from bot.texts import Say
from recommender.interests.reading import TooMuchText
from storage.quotas import OverQuota
from storage.readers import Reader


def register_limit_refusal(router: Router) -> None:
    router.error.register(refuse_too_much, ExceptionTypeFilter(TooMuchText, OverQuota))


async def refuse_too_much(event: ErrorEvent, bot: Bot, reader: Reader, say: Say) -> None:
    error = event.exception
    assert isinstance(error, TooMuchText | OverQuota)
    if event.update.callback_query:
        await if_possible(event.update.callback_query.answer())
    await bot.send_message(reader.telegram_id, say(f"too-much-{error.what}", limit=error.limit))
