"""/search and /saved."""

from aiogram import Router
from aiogram.filters import Command, CommandObject
from aiogram.types import CallbackQuery, Message, TelegramObject

from bot.context import ReaderContext
from bot.delivery import Delivery
from bot.handlers.filters import PendingInput, answers, own_draft, with_page
from bot.ui.callback_data import OpenPost, ShowResults, ShowSaved
from bot.ui.headlines import posts_screen
from bot.ui.layout import NAME_UNITS, trim
from winnow.services.search import SearchService

MAX_QUERY_CHARS = 200


def register(router: Router) -> None:
    router.message.register(search_command, Command("search", ignore_case=True))
    router.message.register(search_command, answers(PendingInput.SEARCH))
    router.callback_query.register(show_results, ShowResults.filter(), own_draft)
    router.callback_query.register(open_post, OpenPost.filter())
    router.message.register(show_saved, Command("saved", ignore_case=True))
    router.callback_query.register(show_saved, ShowSaved.filter(), with_page)


async def search_command(
    message: Message,
    ctx: ReaderContext,
    search: SearchService,
    command: CommandObject | None = None,
) -> None:
    query = " ".join(((command.args if command else message.text) or "").split())
    if not any(map(str.isalnum, query)) or len(query) > MAX_QUERY_CHARS:
        await ctx.expect(PendingInput.SEARCH)
        await message.answer(ctx.t("search-ask", limit=MAX_QUERY_CHARS))
        return
    first_page = ShowResults(draft=await ctx.keep_draft(query), page=0)
    await show_results(message, first_page, query, ctx, search)
    await ctx.expect(None)


async def show_results(
    _: TelegramObject,
    callback_data: ShowResults,
    text: str,
    ctx: ReaderContext,
    search: SearchService,
) -> None:
    posts = await search.search(ctx.reader.id, text)
    title = ctx.t("search-found" if posts else "search-nothing", query=trim(text, NAME_UNITS))
    draft, page = callback_data.draft, callback_data.page
    await ctx.show(posts_screen(title, posts, page, lambda n: ShowResults(draft=draft, page=n)))


async def open_post(
    _: CallbackQuery, callback_data: OpenPost, ctx: ReaderContext, delivery: Delivery
) -> None:
    was_sent = await delivery.send_found(ctx, callback_data.post)
    await ctx.answer_tap(None if was_sent else ctx.t("card-gone"))


async def show_saved(
    _: TelegramObject, ctx: ReaderContext, search: SearchService, page_number: int = 0
) -> None:
    saved = await search.saved(ctx.reader.id)
    title = ctx.t("saved-title", count=len(saved))
    await ctx.show(posts_screen(title, saved, page_number, lambda number: ShowSaved(page=number)))
