"""/search."""

from aiogram import Bot, Router
from aiogram.filters import Command, CommandObject
from aiogram.types import CallbackQuery, Message

from bot.buttons import OpenPost, ShowResults
from bot.delivery import Delivery
from bot.headlines import posts_screen
from bot.layout import NAME_UNITS, trim
from bot.questions import Question, answers
from bot.reader.phrase_book import PhraseBook
from bot.screens import Screen, if_possible
from domain.cards import Motive, Pick
from storage import cards, headlines

MAX_QUERY_CHARS = 200
MOST_RESULTS = 50


def search_router() -> Router:
    router = Router()
    router.message.register(search, Command("search", ignore_case=True))
    router.message.register(search, answers(Question.SEARCH))
    router.callback_query.register(show_page, ShowResults.filter())
    router.callback_query.register(open_post, OpenPost.filter())
    return router


async def search(
    message: Message, bot: Bot, book: PhraseBook, command: CommandObject | None = None
) -> None:
    query = " ".join(((command.args if command else message.text) or "").split())
    if not any(map(str.isalnum, query)) or len(query) > MAX_QUERY_CHARS:
        await book.expect(Question.SEARCH)
        await message.answer(book.say("search-ask", limit=MAX_QUERY_CHARS))
        return
    await (await _screen(book, query, await book.keep_draft(query), 0)).send(bot, message.chat.id)
    await book.expect(None)


async def show_page(
    tap: CallbackQuery, callback_data: ShowResults, bot: Bot, book: PhraseBook
) -> None:
    if (query := await book.draft(callback_data.draft)) is None:
        await if_possible(tap.answer(book.say("button-expired")))
        return
    await (await _screen(book, query, callback_data.draft, callback_data.page)).replace(bot, tap)


async def open_post(
    tap: CallbackQuery,
    callback_data: OpenPost,
    bot: Bot,
    book: PhraseBook,
    delivery: Delivery,
    cause: int,
) -> None:
    async with book.database.transaction() as tx:
        card = await cards.of_post(tx, book.reader.id, callback_data.post)
    if card:
        await delivery.send_again(bot, book.reader, book.say, card)
    pick = Pick(callback_data.post, Motive.SEARCH, None, candidate_source="reader", model="none")
    was_sent = card or await delivery.send_requested(bot, book.reader, book.say, cause, pick)
    await if_possible(tap.answer(None if was_sent else book.say("card-gone")))


async def _screen(book: PhraseBook, query: str, draft: int, page_number: int) -> Screen:
    found = (await book.recommender.search(book.reader.id, query))[:MOST_RESULTS]
    async with book.database.transaction() as tx:
        posts = await headlines.of_posts(tx, book.reader.id, found)
    listed = (posts[post] for post in found if post in posts)
    title = book.say("search-found" if posts else "search-nothing", query=trim(query, NAME_UNITS))
    return posts_screen(title, listed, page_number, lambda n: ShowResults(draft=draft, page=n))
