"""Sources that arrive as an address or an OPML file."""

import asyncio
from collections.abc import Sequence

from aiogram import Bot, F, Router
from aiogram.types import Document, InlineKeyboardButton, Message

from bot.buttons import OpenFeed, RemoveSource, ShareSource
from bot.faults import fault_line, fault_lines
from bot.layout import NAME_UNITS, button, keyboard, trim
from bot.screens import Screen, if_possible
from bot.texts import Say
from domain.sources import Audience
from jobs.collect import Collector
from jobs.schedule import Job, Schedule
from jobs.subscriptions import Subscriber, add_feed, queue_feeds
from sources.errors import Fault, SourceError
from sources.opml import Outline, parse_opml
from storage.readers import Reader

MAX_OPML_MEGABYTES = 5
MAX_FEEDS_AT_ONCE = 2000


def adding_sources_router() -> Router:
    router = Router()
    # Telegram sends a GIF as a document too.
    router.message.register(import_opml, F.document.as_("document"), ~F.animation)
    return router


async def add_address(
    bot: Bot, chat_id: int, subscriber: Subscriber, say: Say, collector: Collector, address: str
) -> None:
    await if_possible(bot.send_chat_action(chat_id, "typing"))
    try:
        added = await add_feed(collector, subscriber, address)
    except SourceError as error:
        is_channel = error.fault is Fault.TELEGRAM
        text = (
            say("channel-how")
            if is_channel
            else fault_line(say, address, error.fault, error.status)
        )
        await bot.send_message(chat_id, text)
        return
    source, is_shared = added.source, added.source.audience is Audience.EVERYONE
    key = "source-added"
    if subscriber.is_admin:
        key = "source-added-shared" if is_shared else "source-added-secret"
    text = say(key if added.is_new else "source-known", name=trim(source.title, NAME_UNITS))
    if added.is_empty:
        text += "\n" + say("source-empty")
    buttons = [
        button(say("button-feed"), OpenFeed()),
        button(say("button-remove"), RemoveSource(source=source.id)),
    ]
    sharing = [sharing_button(source.id, is_shared, say)] if subscriber.is_admin else []
    await Screen(text, keyboard(buttons, sharing)).send(bot, chat_id)


def sharing_button(
    source_id: int, is_shared: bool, say: Say, page: int = 0
) -> InlineKeyboardButton:
    label = say("button-make-private" if is_shared else "button-share")
    return button(label, ShareSource(source=source_id, is_shared=not is_shared, page=page))


async def add_outlines(
    bot: Bot,
    chat_id: int,
    subscriber: Subscriber,
    say: Say,
    collector: Collector,
    schedule: Schedule,
    outlines: Sequence[Outline],
) -> None:
    async with collector.database.transaction() as tx:
        queued = await queue_feeds(tx, subscriber, outlines, collector.clock())
    lines = [say("feeds-queued", new=queued.new, known=queued.known)]
    if queued.kept_private:
        lines.append(say("feeds-kept-private", count=queued.kept_private))
    faults = [
        (one.title or one.address, error.fault, error.status) for one, error in queued.refused
    ]
    try:
        await bot.send_message(chat_id, "\n".join([*lines, *fault_lines(say, faults)]))
    finally:
        schedule.wake(Job.COLLECT)  # Not sooner, or its report could overtake the confirmation.


async def import_opml(
    message: Message,
    document: Document,
    bot: Bot,
    reader: Reader,
    is_admin: bool,
    say: Say,
    collector: Collector,
    schedule: Schedule,
) -> None:
    if (document.file_size or 0) > MAX_OPML_MEGABYTES * 2**20:
        await message.answer(say("opml-too-large", limit=MAX_OPML_MEGABYTES))
        return
    content = await bot.download(document)
    assert content is not None
    try:
        outlines = await asyncio.to_thread(parse_opml, content.read())
    except SourceError as error:
        await message.answer(fault_line(say, document.file_name or "OPML", error.fault, None))
        return
    if len(outlines) > MAX_FEEDS_AT_ONCE:
        await message.answer(say("opml-too-many", limit=MAX_FEEDS_AT_ONCE))
    elif not outlines:
        await message.answer(say("opml-empty"))
    else:
        subscriber = Subscriber(reader.id, is_admin)
        await add_outlines(bot, message.chat.id, subscriber, say, collector, schedule, outlines)
