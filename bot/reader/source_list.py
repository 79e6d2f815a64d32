"""/sources: a reader's own sources and, for an admin, the catalogue."""

from aiogram import Bot, Router
from aiogram.filters import Command
from aiogram.types import CallbackQuery, Message

from bot.buttons import RemoveSource, ShowPacks, ShowSources
from bot.channels.joining import disconnect
from bot.faults import fault_line
from bot.layout import NAME_UNITS, Page, button, in_rows, keyboard, trim
from bot.screens import Screen
from bot.texts import Say
from domain.clock import Clock
from domain.events import Action, Event
from domain.sources import Audience
from storage import channels, events, sources
from storage.database import Database
from storage.readers import Reader
from storage.sources import Listed


def source_list_router() -> Router:
    router = Router()
    router.message.register(sources_command, Command("sources", ignore_case=True))
    router.callback_query.register(show_page, ShowSources.filter())
    router.callback_query.register(remove, RemoveSource.filter())
    return router


async def sources_command(
    message: Message, bot: Bot, reader: Reader, is_admin: bool, say: Say, database: Database
) -> None:
    listed = await _listing(database, reader, is_admin)
    await _screen(listed, 0, say, is_admin).send(bot, message.chat.id)


async def show_page(
    tap: CallbackQuery,
    callback_data: ShowSources,
    bot: Bot,
    reader: Reader,
    is_admin: bool,
    say: Say,
    database: Database,
) -> None:
    listed = await _listing(database, reader, is_admin)
    await _screen(listed, callback_data.page, say, is_admin).replace(bot, tap)


async def remove(
    tap: CallbackQuery,
    callback_data: RemoveSource,
    bot: Bot,
    reader: Reader,
    is_admin: bool,
    say: Say,
    database: Database,
    clock: Clock,
) -> None:
    listed = await _listing(database, reader, is_admin)
    source = next((one for one in listed if one.id == callback_data.source), None)
    if source and not callback_data.confirmed:
        await _question(source, callback_data.page, say, is_admin).replace(bot, tap)
        return
    if source:
        async with database.transaction() as tx:
            channel = await channels.of_source(tx, source.id)
            if await events.is_subscribed(tx, reader.id, source.id):
                unsubscribe = Event(reader.id, clock(), Action.UNSUBSCRIBE, source_id=source.id)
                await events.append(tx, [unsubscribe])
            if is_admin and not channel:
                # Readers who added it themselves keep it.
                await sources.set_audience(tx, source.id, Audience.SUBSCRIBERS)
        if is_admin and channel:
            await disconnect(bot, database, channel)
        listed.remove(source)
    await _screen(listed, callback_data.page, say, is_admin).replace(bot, tap)


async def _listing(database: Database, reader: Reader, is_admin: bool) -> list[Listed]:
    async with database.transaction() as tx:
        return await sources.listing(tx, reader.id, with_catalogue=is_admin)


def _question(source: Listed, page: int, say: Say, is_admin: bool) -> Screen:
    key = "source-remove-shared" if is_admin and source.is_shared else "source-remove"
    confirm = RemoveSource(source=source.id, page=page, confirmed=True)
    choices = [
        button(say("button-remove"), confirm, "danger"),
        button(say("button-cancel"), ShowSources(page=page)),
    ]
    return Screen(say(key, name=trim(source.title, NAME_UNITS)), keyboard(choices))


def _screen(listed: list[Listed], page_number: int, say: Say, is_admin: bool) -> Screen:
    page = Page.of(listed, page_number)
    role = "admin" if is_admin else "reader"
    lines = [say(f"sources-title-{role}", count=len(listed))]
    lines += [
        fault_line(say, source.title, source.fault, source.http_status)
        if source.fault
        else f"• {trim(source.title, NAME_UNITS)}"
        for source in page.items
    ]
    removers = (
        button(f"✖ {source.title}", RemoveSource(source=source.id, page=page.number))
        for source in page.items
    )
    return Screen(
        "\n".join([*lines, "", say(f"sources-hint-{role}")]),
        keyboard(
            *in_rows(removers, 2),
            page.turners(lambda number: ShowSources(page=number)),
            [button(say("button-packs"), ShowPacks())] if is_admin else [],
        ),
    )
