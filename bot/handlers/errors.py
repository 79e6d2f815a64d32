"""Tells a reader which limit stopped a handler."""

from aiogram import Router
from aiogram.filters import ExceptionTypeFilter
from aiogram.types import ErrorEvent

from bot.context import ReaderContext
from recommender.interests.parsing.parser import TooMuchText
from winnow.db.accounts.quotas import OverQuota


def register_limit_refusal(router: Router) -> None:
    router.error.register(refuse_too_much, ExceptionTypeFilter(TooMuchText, OverQuota))


async def refuse_too_much(event: ErrorEvent, ctx: ReaderContext) -> None:
    error = event.exception
    assert isinstance(error, TooMuchText | OverQuota)
    await ctx.answer_tap()
    await ctx.send(ctx.t(f"too-much-{error.what}", limit=error.limit))
