"""/reports: the queue of reported posts."""

from aiogram import Bot, Router
from aiogram.filters import Command
from aiogram.types import CallbackQuery, Message
from aiogram.utils.formatting import Text, as_list

from bot.admin.buttons import ReviewPost, ShowReports
from bot.headlines import headline_line
from bot.layout import Page, Row, button, keyboard
from bot.screens import Screen
from bot.texts import Say
from domain.posts import Review
from recommender.interface import Recommender
from storage import reports
from storage.database import Database
from storage.reports import Reported


def reports_router() -> Router:
    router = Router()
    router.message.register(reports_command, Command("reports", ignore_case=True))
    router.callback_query.register(show_page, ShowReports.filter())
    router.callback_query.register(review, ReviewPost.filter())
    return router


async def reports_command(message: Message, bot: Bot, say: Say, database: Database) -> None:
    await (await _screen(database, 0, say)).send(bot, message.chat.id)


async def show_page(
    tap: CallbackQuery,
    callback_data: ShowReports,
    bot: Bot,
    say: Say,
    database: Database,
) -> None:
    await (await _screen(database, callback_data.page, say)).replace(bot, tap)


async def review(
    tap: CallbackQuery,
    callback_data: ReviewPost,
    bot: Bot,
    say: Say,
    database: Database,
    recommender: Recommender,
) -> None:
    async with database.transaction() as tx:
        await reports.review(tx, callback_data.post, callback_data.verdict)
    await (await _screen(database, callback_data.page, say, callback_data.post)).replace(bot, tap)
    await recommender.refresh()  # Or each reader's next card would wait for the change.


async def _screen(
    database: Database, page_number: int, say: Say, just_reviewed: int | None = None
) -> Screen:
    async with database.transaction() as tx:
        listed = await reports.listing(tx, just_reviewed)
    page = Page.of(list(enumerate(listed, 1)), page_number)
    lines = (
        Text(
            headline_line(f"{number}.", one.post),
            f" · 🚩 {one.reports}",
            f" · {say(f'review-{one.review}')}" if one.review else "",
        )
        for number, one in page.items
    )
    title = say("reports-title", count=sum(one.review is None for one in listed))
    text, entities = as_list(title, *lines).render()
    rows = (_verdicts(number, one, page.number, say) for number, one in page.items)
    return Screen(text, keyboard(*rows, page.turners(lambda n: ShowReports(page=n))), entities)


def _verdicts(number: int, reported: Reported, page: int, say: Say) -> Row:
    return [
        button(
            say(f"button-review-{verdict or 'undo'}", number=number),
            ReviewPost(post=reported.post.post_id, verdict=verdict, page=page),
        )
        for verdict in ([None] if reported.review else list(Review))
    ]
