"""/reports: the queue of reported posts."""

from aiogram import Router
from aiogram.filters import Command
from aiogram.types import CallbackQuery, TelegramObject
from aiogram.utils.formatting import Text, as_list

from bot.context import ReaderContext
from bot.handlers.admin.callback_data import ReviewPost, ShowReports
from bot.handlers.filters import with_page
from bot.ui.headlines import headline_line
from bot.ui.layout import Row, button, keyboard, page_buttons
from bot.ui.screens import Screen
from bot.ui.translator import Translator
from recommender.interface import Recommender
from winnow.db.interactions.reports import ReportedPost
from winnow.domain.posts import Review
from winnow.services.admin.moderation import ModerationService
from winnow.services.paging import Page


def register(router: Router) -> None:
    router.message.register(show_reports, Command("reports", ignore_case=True))
    router.callback_query.register(show_reports, ShowReports.filter(), with_page)
    router.callback_query.register(review, ReviewPost.filter())


async def show_reports(
    _: TelegramObject, ctx: ReaderContext, moderation: ModerationService, page_number: int = 0
) -> None:
    await ctx.show(_screen(await moderation.reported(), page_number, ctx.t))


async def review(
    _: CallbackQuery,
    callback_data: ReviewPost,
    ctx: ReaderContext,
    moderation: ModerationService,
    recommender: Recommender,
) -> None:
    await moderation.review(callback_data.post, callback_data.review)
    await ctx.show(
        _screen(await moderation.reported(callback_data.post), callback_data.page, ctx.t)
    )
    await recommender.refresh()  # Or each reader's next card would wait for the change.


def _screen(listed: list[ReportedPost], page_number: int, t: Translator) -> Screen:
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
    rows = (_review_buttons(number, one, page.number, t) for number, one in page.items)
    return Screen(
        text, keyboard(*rows, page_buttons(page, lambda n: ShowReports(page=n))), entities
    )


def _review_buttons(number: int, reported: ReportedPost, page: int, t: Translator) -> Row:
    return [
        button(
            t(f"button-review-{choice or 'undo'}", number=number),
            ReviewPost(post=reported.post.post_id, review=choice, page=page),
        )
        for choice in ([None] if reported.review else list(Review))
    ]
