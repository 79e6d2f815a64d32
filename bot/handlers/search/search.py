"""/search."""

from aiogram import Bot, Router
from aiogram.filters import Command, CommandObject
from aiogram.types import CallbackQuery, Message

from bot.delivery import Delivery
from bot.handlers.interests.phrase_book import PhraseBook
from bot.handlers.pending_input import PendingInput, answers
from bot.ui.callback_data import OpenPost, ShowResults
from bot.ui.headlines import posts_screen
from bot.ui.layout import NAME_UNITS, trim
from bot.ui.screens import Screen, if_possible
from winnow.db.content import headlines
from winnow.db.interactions import cards
from winnow.domain.cards import Reason, Recommendation

MAX_QUERY_CHARS = 200
MOST_RESULTS = 50


def search_router() -> Router:
    router = Router()
    router.message.register(search, Command("search", ignore_case=True))
    router.message.register(search, answers(PendingInput.SEARCH))
    router.callback_query.register(show_page, ShowResults.filter())
    router.callback_query.register(open_post, OpenPost.filter())
    return router


async def search(
    message: Message, bot: Bot, book: PhraseBook, command: CommandObject | None = None
) -> None:
    query = " ".join(((command.args if command else message.text) or "").split())
    if not any(map(str.isalnum, query)) or len(query) > MAX_QUERY_CHARS:
        await book.expect(PendingInput.SEARCH)
        await message.answer(book.t("search-ask", limit=MAX_QUERY_CHARS))
        return
    await (await _screen(book, query, await book.keep_draft(query), 0)).send(bot, message.chat.id)
    await book.expect(None)


async def show_page(
    tap: CallbackQuery, callback_data: ShowResults, bot: Bot, book: PhraseBook
) -> None:
    if (query := await book.draft(callback_data.draft)) is None:
        await if_possible(tap.answer(book.t("button-expired")))
        return
    await (await _screen(book, query, callback_data.draft, callback_data.page)).replace(bot, tap)


async def open_post(
    tap: CallbackQuery,
    callback_data: OpenPost,
    bot: Bot,
    book: PhraseBook,
    delivery: Delivery,
    inbox_id: int,
) -> None:
    async with book.database.transaction() as tx:
        card = await cards.of_post(tx, book.reader.id, callback_data.post)
    if card:
        await delivery.send_again(bot, book.reader, book.t, card)
    pick = Recommendation(
        callback_data.post, Reason.SEARCH, None, candidate_source="reader", model="none"
    )
    was_sent = card or await delivery.send_requested(bot, book.reader, book.t, inbox_id, pick)
    await if_possible(tap.answer(None if was_sent else book.t("card-gone")))


async def _screen(book: PhraseBook, query: str, draft: int, page_number: int) -> Screen:
    found = (await book.recommender.search(book.reader.id, query))[:MOST_RESULTS]
    async with book.database.transaction() as tx:
        posts = await headlines.of_posts(tx, book.reader.id, found)
    listed = (posts[post] for post in found if post in posts)
    title = book.t("search-found" if posts else "search-nothing", query=trim(query, NAME_UNITS))
    return posts_screen(title, listed, page_number, lambda n: ShowResults(draft=draft, page=n))
