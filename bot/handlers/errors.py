"""Tells a reader which limit stopped a handler."""

from aiogram import Bot, Router
from aiogram.filters import ExceptionTypeFilter
from aiogram.types import ErrorEvent

from bot.ui.screens import if_possible
from bot.ui.translator import Translator
from recommender.interests.parsing.parser import TooMuchText
from winnow.db.accounts.quotas import OverQuota
from winnow.db.accounts.readers import Reader


def register_limit_refusal(router: Router) -> None:
    router.error.register(refuse_too_much, ExceptionTypeFilter(TooMuchText, OverQuota))


async def refuse_too_much(event: ErrorEvent, bot: Bot, reader: Reader, t: Translator) -> None:
    error = event.exception
    assert isinstance(error, TooMuchText | OverQuota)
    if event.update.callback_query:
        await if_possible(event.update.callback_query.answer())
    await bot.send_message(reader.telegram_id, t(f"too-much-{error.what}", limit=error.limit))
