"""/sources: the reader's own sources, then the catalogue."""

from aiogram import Router
from aiogram.filters import Command
from aiogram.types import BufferedInputFile, CallbackQuery, TelegramObject

from bot.context import ReaderContext
from bot.handlers.filters import with_page
from bot.ui.callback_data import ExportSources, ShowPacks, ShowSource, ShowSources
from bot.ui.layout import NAME_UNITS, button, in_rows, keyboard, page_buttons, trim
from bot.ui.screens import Screen
from bot.ui.source_errors import fault_line
from winnow.db.content.sources import ListedSource
from winnow.db.interactions.analytics import RatingCounts
from winnow.domain.preferences import Preferences
from winnow.ingest.parse.opml import write_opml
from winnow.services.subscriptions import SubscriptionService


def register(router: Router) -> None:
    router.message.register(show_sources, Command("sources", ignore_case=True))
    router.callback_query.register(show_sources, ShowSources.filter(), with_page)
    router.callback_query.register(export, ExportSources.filter())


async def export(
    tap: CallbackQuery, ctx: ReaderContext, subscriptions: SubscriptionService
) -> None:
    outlines = await subscriptions.export(ctx.reader.id, ctx.is_admin)
    await ctx.answer_tap(None if outlines else ctx.t("opml-nothing"))
    if outlines:
        file = BufferedInputFile(write_opml("Winnow", outlines), "winnow.opml")
        await ctx.bot.send_document(tap.from_user.id, file)


async def show_sources(
    _: TelegramObject, ctx: ReaderContext, subscriptions: SubscriptionService, page_number: int = 0
) -> None:
    found = await subscriptions.list_sources(ctx.reader.id, ctx.is_admin, page_number)
    t, page = ctx.t, found.page
    lines = [t("sources-title", own=found.private, shared=found.shared)]
    for source in page.items:
        marks = _marks(source, found.preferences) + _rate(found.ratings.get(source.id))
        name, fault = trim(source.title, NAME_UNITS) + marks, source.fault
        lines.append(fault_line(t, name, fault, source.http_status) if fault else f"• {name}")
    lines += ["", t("sources-hint-admin" if ctx.is_admin else "sources-hint-reader")]
    openers = (button(one.title, ShowSource(source=one.id, page=page.number)) for one in page.items)
    pages = page_buttons(page, lambda number: ShowSources(page=number))
    more = [button(t("button-packs"), ShowPacks()), button(t("button-opml"), ExportSources())]
    await ctx.show(Screen("\n".join(lines), keyboard(*in_rows(openers, 2), pages, more)))


def _marks(source: ListedSource, preferences: Preferences) -> str:
    holds = {
        " 🔒": not source.is_shared,
        " ⭐": source.id in preferences.followed,
        " 🔇": source.id in preferences.muted_sources,
    }
    return "".join(mark for mark, is_true in holds.items() if is_true)


def _rate(ratings: RatingCounts | None) -> str:
    if ratings is None or ratings.like_rate is None:
        return ""
    return f" · 👍 {ratings.like_rate:.0%} ({ratings.likes}/{sum(ratings)})"
