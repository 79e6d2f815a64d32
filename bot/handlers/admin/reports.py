"""/reports: the queue of reported posts."""

from aiogram import Bot, Router
from aiogram.filters import Command
from aiogram.types import CallbackQuery, Message
from aiogram.utils.formatting import Text, as_list

from bot.handlers.admin.callback_data import ReviewPost, ShowReports
from bot.ui.headlines import headline_line
from bot.ui.layout import Page, Row, button, keyboard
from bot.ui.screens import Screen
from bot.ui.translator import Translator
from recommender.interface import Recommender
from winnow.db.database import Database
from winnow.db.interactions import reports
from winnow.db.interactions.reports import Reported
from winnow.domain.posts import Review


def reports_router() -> Router:
    router = Router()
    router.message.register(reports_command, Command("reports", ignore_case=True))
    router.callback_query.register(show_page, ShowReports.filter())
    router.callback_query.register(review, ReviewPost.filter())
    return router


async def reports_command(message: Message, bot: Bot, t: Translator, database: Database) -> None:
    await (await _screen(database, 0, t)).send(bot, message.chat.id)


async def show_page(
    tap: CallbackQuery,
    callback_data: ShowReports,
    bot: Bot,
    t: Translator,
    database: Database,
) -> None:
    await (await _screen(database, callback_data.page, t)).replace(bot, tap)


async def review(
    tap: CallbackQuery,
    callback_data: ReviewPost,
    bot: Bot,
    t: Translator,
    database: Database,
    recommender: Recommender,
) -> None:
    async with database.transaction() as tx:
        await reports.review(tx, callback_data.post, callback_data.verdict)
    await (await _screen(database, callback_data.page, t, callback_data.post)).replace(bot, tap)
    await recommender.refresh()  # Or each reader's next card would wait for the change.


async def _screen(
    database: Database, page_number: int, t: Translator, just_reviewed: int | None = None
) -> Screen:
    async with database.transaction() as tx:
        listed = await reports.listing(tx, just_reviewed)
    page = Page.of(list(enumerate(listed, 1)), page_number)
    lines = (
        Text(
            headline_line(f"{number}.", one.post),
            f" · 🚩 {one.reports}",
            f" · {t(f'review-{one.review}')}" if one.review else "",
        )
        for number, one in page.items
    )
    title = t("reports-title", count=sum(one.review is None for one in listed))
    text, entities = as_list(title, *lines).render()
    rows = (_verdicts(number, one, page.number, t) for number, one in page.items)
    return Screen(text, keyboard(*rows, page.turners(lambda n: ShowReports(page=n))), entities)


def _verdicts(number: int, reported: Reported, page: int, t: Translator) -> Row:
    return [
        button(
            t(f"button-review-{verdict or 'undo'}", number=number),
            ReviewPost(post=reported.post.post_id, verdict=verdict, page=page),
        )
        for verdict in ([None] if reported.review else list(Review))
    ]
