"""/sources: the reader's own sources, then the catalogue."""

from aiogram import Bot, Router
from aiogram.filters import Command
from aiogram.types import BufferedInputFile, CallbackQuery, Message

from bot.handlers.interests.phrase_book import PhraseBook
from bot.ui.callback_data import ExportSources, ShowPacks, ShowSource, ShowSources
from bot.ui.layout import NAME_UNITS, Page, button, in_rows, keyboard, trim
from bot.ui.screens import Screen, if_possible
from bot.ui.source_errors import fault_line
from winnow.db.content import feeds, sources
from winnow.db.content.sources import Listed
from winnow.db.interactions import analytics
from winnow.db.interactions.analytics import RatingCounts
from winnow.domain.preferences import Preferences
from winnow.ingest.parse.opml import Outline, write_opml


def source_list_router() -> Router:
    router = Router()
    router.message.register(sources_command, Command("sources", ignore_case=True))
    router.callback_query.register(show_page, ShowSources.filter())
    router.callback_query.register(export, ExportSources.filter())
    return router


async def sources_command(message: Message, bot: Bot, book: PhraseBook, is_admin: bool) -> None:
    await (await list_screen(book, 0, is_admin)).send(bot, message.chat.id)


async def show_page(
    tap: CallbackQuery, callback_data: ShowSources, bot: Bot, book: PhraseBook, is_admin: bool
) -> None:
    await (await list_screen(book, callback_data.page, is_admin)).replace(bot, tap)


async def export(tap: CallbackQuery, bot: Bot, book: PhraseBook, is_admin: bool) -> None:
    """The catalogue's addresses are for admins only: one may be that of a paid feed."""
    async with book.database.transaction() as tx:
        listed = await sources.listing(tx, book.reader.id)
        titles = {one.id: one.title for one in listed if one.is_own or is_admin}
        addresses = await feeds.addresses(tx, titles)
    await if_possible(tap.answer(None if addresses else book.t("opml-nothing")))
    if addresses:
        outlines = (
            Outline(addresses[one], title) for one, title in titles.items() if one in addresses
        )
        file = BufferedInputFile(write_opml("Winnow", outlines), "winnow.opml")
        await bot.send_document(tap.from_user.id, file)


async def list_screen(book: PhraseBook, page_number: int, is_admin: bool) -> Screen:
    t, preferences = book.t, await book.preferences()
    async with book.database.transaction() as tx:
        listed = await sources.listing(tx, book.reader.id)
        # What they follow or mute is what they come back for.
        listed.sort(
            key=lambda one: not (one.is_own or (one.fault and is_admin) or _marks(one, preferences))
        )
        page = Page.of(listed, page_number)
        whose = None if is_admin else book.reader.id
        ratings = await analytics.by_source(tx, (one.id for one in page.items), whose)
    own = sum(not one.is_shared for one in listed)
    lines = [t("sources-title", own=own, shared=len(listed) - own)]
    for source in page.items:
        name = (
            trim(source.title, NAME_UNITS)
            + _marks(source, preferences)
            + _rate(ratings.get(source.id))
        )
        fault = source.fault
        lines.append(fault_line(t, name, fault, source.http_status) if fault else f"• {name}")
    openers = (button(one.title, ShowSource(source=one.id, page=page.number)) for one in page.items)
    return Screen(
        "\n".join([*lines, "", t("sources-hint-admin" if is_admin else "sources-hint-reader")]),
        keyboard(
            *in_rows(openers, 2),
            page.turners(lambda number: ShowSources(page=number)),
            [button(t("button-packs"), ShowPacks()), button(t("button-opml"), ExportSources())],
        ),
    )


def _marks(source: Listed, preferences: Preferences) -> str:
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
