"""Sources that arrive as an address or an OPML file."""

import asyncio
from collections.abc import Sequence

from aiogram import F, Router
from aiogram.types import Document, InlineKeyboardButton, Message

from bot.context import ReaderContext
from bot.ui.callback_data import OpenFeed, RemoveSource, ShareSource
from bot.ui.layout import NAME_UNITS, button, keyboard, trim
from bot.ui.screens import Screen, if_possible
from bot.ui.source_errors import fault_line, fault_lines
from bot.ui.translator import Translator
from jobs.scheduler import Job, Scheduler
from winnow.domain.sources import Visibility
from winnow.ingest.errors import Fault, SourceError
from winnow.ingest.parse.opml import Outline, parse_opml
from winnow.services.subscriptions import Subscriber, SubscriptionService

MAX_OPML_MEGABYTES = 5
MAX_FEEDS_AT_ONCE = 2000


def register(router: Router) -> None:
    # Telegram sends a GIF as a document too.
    router.message.register(import_opml, F.document.as_("document"), ~F.animation)


async def add_address(ctx: ReaderContext, subscriptions: SubscriptionService, address: str) -> None:
    t = ctx.t
    await if_possible(ctx.bot.send_chat_action(ctx.reader.telegram_id, "typing"))
    try:
        added = await subscriptions.add_feed(Subscriber(ctx.reader.id, ctx.is_admin), address)
    except SourceError as error:
        is_channel = error.fault is Fault.TELEGRAM
        text = t("channel-how") if is_channel else fault_line(t, address, error.fault, error.status)
        await ctx.send(text)
        return
    source, is_shared = added.source, added.source.audience is Visibility.EVERYONE
    key = "source-added"
    if ctx.is_admin:
        key = "source-added-shared" if is_shared else "source-added-secret"
    text = t(key if added.is_new else "source-known", name=trim(source.title, NAME_UNITS))
    if added.is_empty:
        text += "\n" + t("source-empty")
    buttons = [
        button(t("button-feed"), OpenFeed()),
        button(t("button-remove"), RemoveSource(source=source.id)),
    ]
    sharing = [sharing_button(source.id, is_shared, t)] if ctx.is_admin else []
    await ctx.send(Screen(text, keyboard(buttons, sharing)))


def sharing_button(
    source_id: int, is_shared: bool, t: Translator, page: int = 0
) -> InlineKeyboardButton:
    label = t("button-make-private" if is_shared else "button-share")
    return button(label, ShareSource(source=source_id, is_shared=not is_shared, page=page))


async def add_outlines(
    ctx: ReaderContext,
    subscriptions: SubscriptionService,
    schedule: Scheduler,
    outlines: Sequence[Outline],
) -> None:
    t = ctx.t
    queued = await subscriptions.add_feeds(Subscriber(ctx.reader.id, ctx.is_admin), outlines)
    lines = [t("feeds-queued", new=queued.new, known=queued.known)]
    if queued.kept_private:
        lines.append(t("feeds-kept-private", count=queued.kept_private))
    faults = [
        (one.title or one.address, error.fault, error.status) for one, error in queued.refused
    ]
    try:
        await ctx.send("\n".join([*lines, *fault_lines(t, faults)]))
    finally:
        schedule.wake(Job.COLLECT)  # Not sooner, or its report could overtake the confirmation.


async def import_opml(
    message: Message,
    document: Document,
    ctx: ReaderContext,
    subscriptions: SubscriptionService,
    schedule: Scheduler,
) -> None:
    t = ctx.t
    if (document.file_size or 0) > MAX_OPML_MEGABYTES * 2**20:
        await message.answer(t("opml-too-large", limit=MAX_OPML_MEGABYTES))
        return
    content = await ctx.bot.download(document)
    assert content is not None
    try:
        outlines = await asyncio.to_thread(parse_opml, content.read())
    except SourceError as error:
        await message.answer(fault_line(t, document.file_name or "OPML", error.fault, None))
        return
    if len(outlines) > MAX_FEEDS_AT_ONCE:
        await message.answer(t("opml-too-many", limit=MAX_FEEDS_AT_ONCE))
    elif not outlines:
        await message.answer(t("opml-empty"))
    else:
        await add_outlines(ctx, subscriptions, schedule, outlines)
