"""One source: following, muting and removing it."""

from dataclasses import replace

from aiogram import Bot, F, Router
from aiogram.filters import MagicData
from aiogram.types import CallbackQuery

from bot.handlers.channels.joining import disconnect
from bot.handlers.interests.phrase_book import PhraseBook
from bot.handlers.sources.adding_sources import sharing_button
from bot.handlers.sources.source_list import list_screen
from bot.ui.callback_data import MarkSource, RemoveSource, ShareSource, ShowSource, ShowSources
from bot.ui.cards import CHOSEN
from bot.ui.layout import NAME_UNITS, button, keyboard, trim
from bot.ui.screens import Screen
from bot.ui.source_errors import fault_line
from winnow.db.content import channels, sources
from winnow.db.content.sources import Listed
from winnow.db.interactions import analytics, events
from winnow.db.interactions.analytics import RatingCounts
from winnow.domain.events import UNDOING, Action, Event
from winnow.domain.sources import Visibility
from winnow.services.subscriptions import set_shared

AboutSource = ShowSource | MarkSource | RemoveSource | ShareSource

_MARKS = {Action.FOLLOW, Action.UNFOLLOW, Action.MUTE, Action.UNMUTE}


def source_screen_router() -> Router:
    router = Router()
    router.callback_query.register(show, ShowSource.filter(), listed_source)
    router.callback_query.register(mark, MarkSource.filter(F.action.in_(_MARKS)), listed_source)
    router.callback_query.register(remove, RemoveSource.filter(), listed_source)
    router.callback_query.register(
        share, ShareSource.filter(), MagicData(F.is_admin), listed_source
    )
    for kind in (ShowSource, MarkSource, RemoveSource, ShareSource):
        router.callback_query.register(back_to_list, kind.filter())
    return router


async def listed_source(
    _: CallbackQuery, callback_data: AboutSource, book: PhraseBook
) -> dict[str, Listed] | bool:
    async with book.database.transaction() as tx:
        listed = await sources.listing(tx, book.reader.id)
    return next(({"source": one} for one in listed if one.id == callback_data.source), False)


async def back_to_list(
    tap: CallbackQuery,
    callback_data: AboutSource,
    bot: Bot,
    book: PhraseBook,
    is_admin: bool,
) -> None:
    await (await list_screen(book, callback_data.page, is_admin)).replace(bot, tap)


async def show(
    tap: CallbackQuery,
    callback_data: AboutSource,
    source: Listed,
    bot: Bot,
    book: PhraseBook,
    is_admin: bool,
) -> None:
    t, page, preferences = book.t, callback_data.page, await book.preferences()
    lines = [
        trim(source.title, NAME_UNITS),
        t("source-shared" if source.is_shared else "source-own"),
    ]
    if source.fault:
        lines[0] = fault_line(t, source.title, source.fault, source.http_status)
    raters = {"source-your-ratings": book.reader.id} | (
        {"source-all-ratings": None} if is_admin else {}
    )
    async with book.database.transaction() as tx:
        for key, whose in raters.items():
            ratings = (await analytics.by_source(tx, [source.id], whose)).get(
                source.id, RatingCounts()
            )
            lines.append(t(key, likes=ratings.likes, dislikes=ratings.dislikes))
    standing = {Action.FOLLOW: preferences.followed, Action.MUTE: preferences.muted_sources}
    toggles = [
        button(
            CHOSEN * (source.id in marked) + t(f"button-{action}"),
            MarkSource(
                source=source.id,
                action=UNDOING[action] if source.id in marked else action,
                page=page,
            ),
        )
        for action, marked in standing.items()
    ]
    last_row = [button(t("button-back"), ShowSources(page=page))]
    if source.is_own or is_admin:
        last_row.append(button(t("button-remove"), RemoveSource(source=source.id, page=page)))
    if is_admin and source.is_feed:
        toggles.append(sharing_button(source.id, source.is_shared, t, page))
    await Screen("\n".join(lines), keyboard(*([one] for one in toggles), last_row)).replace(
        bot, tap
    )


async def mark(
    tap: CallbackQuery,
    callback_data: MarkSource,
    source: Listed,
    bot: Bot,
    book: PhraseBook,
    is_admin: bool,
) -> None:
    event = Event(book.reader.id, book.clock(), callback_data.action, source_id=source.id)
    async with book.database.transaction() as tx:
        if (await events.preferences(tx, book.reader.id)).apply(event):
            await events.append(tx, [event])
    await show(tap, callback_data, source, bot, book, is_admin)


async def share(
    tap: CallbackQuery, callback_data: ShareSource, source: Listed, bot: Bot, book: PhraseBook
) -> None:
    if source.is_feed:
        is_shared = callback_data.is_shared
        async with book.database.transaction() as tx:
            await set_shared(tx, book.reader.id, source.id, is_shared, book.clock())
        source = replace(source, is_shared=is_shared, is_own=source.is_own or not is_shared)
    await show(tap, callback_data, source, bot, book, is_admin=True)


async def remove(
    tap: CallbackQuery,
    callback_data: RemoveSource,
    source: Listed,
    bot: Bot,
    book: PhraseBook,
    is_admin: bool,
) -> None:
    t, page, for_everyone = book.t, callback_data.page, is_admin and source.is_shared
    if (source.is_own or for_everyone) and not callback_data.confirmed:
        choices = [
            button(
                t("button-remove"), callback_data.model_copy(update={"confirmed": True}), "danger"
            ),
            button(t("button-cancel"), ShowSources(page=page)),
        ]
        key = "source-remove-shared" if for_everyone else "source-remove"
        await Screen(t(key, name=trim(source.title, NAME_UNITS)), keyboard(choices)).replace(
            bot, tap
        )
        return
    async with book.database.transaction() as tx:
        channel = await channels.of_source(tx, source.id)
        if source.is_own:
            leaving = Event(book.reader.id, book.clock(), Action.UNSUBSCRIBE, source_id=source.id)
            await events.append(tx, [leaving])
        if for_everyone and not channel:
            # Readers who added it themselves keep it.
            await sources.set_audience(tx, source.id, Visibility.SUBSCRIBERS)
    if for_everyone and channel:
        await disconnect(bot, book.database, channel)
    await back_to_list(tap, callback_data, bot, book, is_admin)
