"""/saved."""

from aiogram import Router
from aiogram.filters import Command
from aiogram.types import TelegramObject

from bot.context import ReaderContext
from bot.handlers.filters import turns_page
from bot.ui.callback_data import ShowSaved
from bot.ui.headlines import posts_screen
from winnow.services.search import SearchService


def saved_router() -> Router:
    router = Router()
    router.message.register(show_saved, Command("saved", ignore_case=True))
    router.callback_query.register(show_saved, turns_page(ShowSaved))
    return router


async def show_saved(
    _: TelegramObject, ctx: ReaderContext, search: SearchService, page_number: int = 0
) -> None:
    saved = await search.saved(ctx.reader.id)
    title = ctx.t("saved-title", count=len(saved))
    await ctx.show(posts_screen(title, saved, page_number, lambda number: ShowSaved(page=number)))
