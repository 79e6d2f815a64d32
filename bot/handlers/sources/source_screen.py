"""One source: following, muting and removing it."""

from typing import get_args

from aiogram import F, Router
from aiogram.filters import MagicData
from aiogram.types import CallbackQuery

from bot.context import ReaderContext
from bot.handlers.filters import with_page
from bot.handlers.sources.adding_sources import sharing_button
from bot.handlers.sources.source_list import show_sources
from bot.ui.callback_data import MarkSource, RemoveSource, ShareSource, ShowSource, ShowSources
from bot.ui.cards import CHOSEN
from bot.ui.layout import NAME_UNITS, button, keyboard, trim
from bot.ui.screens import Screen, confirm_screen, if_possible
from bot.ui.source_errors import fault_line
from winnow.db.content.sources import ListedSource
from winnow.domain.events import SOURCE_MARKS, UNDOING, Action
from winnow.services.preferences import PreferenceService
from winnow.services.subscriptions import SubscriptionService

AboutSource = ShowSource | MarkSource | RemoveSource | ShareSource


def register(router: Router) -> None:
    register = router.callback_query.register
    register(show, ShowSource.filter(), listed_source)
    register(mark, MarkSource.filter(F.action.in_(SOURCE_MARKS)), listed_source)
    register(remove, RemoveSource.filter(), listed_source)
    register(share, ShareSource.filter(), MagicData(F.is_admin), listed_source)
    for kind in get_args(AboutSource):  # The source is gone, or the tap was not allowed.
        register(show_sources, kind.filter(), with_page)


async def listed_source(
    _: CallbackQuery,
    callback_data: AboutSource,
    ctx: ReaderContext,
    subscriptions: SubscriptionService,
) -> dict[str, ListedSource] | bool:
    source = await subscriptions.find(ctx.reader.id, callback_data.source)
    return source is not None and {"source": source}


async def show(
    _: CallbackQuery,
    callback_data: AboutSource,
    source: ListedSource,
    ctx: ReaderContext,
    subscriptions: SubscriptionService,
) -> None:
    t, page = ctx.t, callback_data.page
    stated, ratings = await subscriptions.details(ctx.reader.id, ctx.is_admin, source.id)
    title = trim(source.title, NAME_UNITS)
    if source.fault:
        title = fault_line(t, source.title, source.fault, source.http_status)
    lines = [title, t("source-shared" if source.is_shared else "source-own")]
    for key, counts in zip(("source-your-ratings", "source-all-ratings"), ratings, strict=False):
        lines.append(t(key, likes=counts.likes, dislikes=counts.dislikes))
    rows = []
    for action, marked in ((Action.FOLLOW, stated.followed), (Action.MUTE, stated.muted_sources)):
        is_on = source.id in marked
        toggle = MarkSource(
            source=source.id, action=UNDOING[action] if is_on else action, page=page
        )
        rows.append([button(CHOSEN * is_on + t(f"button-{action}"), toggle)])
    if ctx.is_admin and source.is_feed:
        rows.append([sharing_button(source.id, source.is_shared, t, page)])
    last_row = [button(t("button-back"), ShowSources(page=page))]
    if source.is_own or ctx.is_admin:
        last_row.append(button(t("button-remove"), RemoveSource(source=source.id, page=page)))
    await ctx.show(Screen("\n".join(lines), keyboard(*rows, last_row)))


async def mark(
    tap: CallbackQuery,
    callback_data: MarkSource,
    source: ListedSource,
    ctx: ReaderContext,
    subscriptions: SubscriptionService,
    preferences: PreferenceService,
) -> None:
    await preferences.mark_source(ctx.reader.id, source.id, callback_data.action)
    await show(tap, callback_data, source, ctx, subscriptions)


async def share(
    tap: CallbackQuery,
    callback_data: ShareSource,
    source: ListedSource,
    ctx: ReaderContext,
    subscriptions: SubscriptionService,
) -> None:
    source = await subscriptions.set_shared(ctx.reader.id, source, callback_data.is_shared)
    await show(tap, callback_data, source, ctx, subscriptions)


async def remove(
    tap: CallbackQuery,
    callback_data: RemoveSource,
    source: ListedSource,
    ctx: ReaderContext,
    subscriptions: SubscriptionService,
) -> None:
    t, page, for_everyone = ctx.t, callback_data.page, ctx.is_admin and source.is_shared
    if (source.is_own or for_everyone) and not callback_data.confirmed:
        key = "source-remove-shared" if for_everyone else "source-remove"
        question = t(key, name=trim(source.title, NAME_UNITS))
        yes = callback_data.model_copy(update={"confirmed": True})
        await ctx.show(confirm_screen(t, question, "button-remove", yes, ShowSources(page=page)))
        return
    if channel := await subscriptions.remove(ctx.reader.id, ctx.is_admin, source):
        await if_possible(ctx.bot.leave_chat(channel.chat_id))
    await show_sources(tap, ctx, subscriptions, page)
