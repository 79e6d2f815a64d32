"""/digest, /pause, quiet hours and the time zone."""

from dataclasses import replace
from datetime import timedelta

from aiogram import Bot, Router
from aiogram.filters import Command, CommandObject
from aiogram.types import CallbackQuery, Message

from bot.handlers.interests.phrase_book import PhraseBook
from bot.handlers.pending_input import PendingInput, answers
from bot.handlers.settings.notification_texts import routine_screen
from bot.handlers.settings.settings import overview
from bot.handlers.settings.time_zones import find_zone
from bot.ui.callback_data import (
    Pause,
    SetCadence,
    SetHour,
    SetQuietHours,
    SetTimeZone,
    Setting,
    SetWeekday,
    ShowSetting,
)
from bot.ui.screens import Screen
from winnow.db.accounts import readers
from winnow.domain.notifications import UNTIL_FURTHER_NOTICE, NotificationSchedule

Change = SetCadence | SetHour | SetWeekday | SetQuietHours | Pause


def routine_router() -> Router:
    router = Router()
    router.message.register(command, Command(Setting.DIGEST, Setting.PAUSE, ignore_case=True))
    router.message.register(type_zone, answers(PendingInput.TIME_ZONE))
    router.callback_query.register(show, ShowSetting.filter())
    router.callback_query.register(tap_zone, SetTimeZone.filter())
    for kind in (SetCadence, SetHour, SetWeekday, SetQuietHours, Pause):
        router.callback_query.register(change, kind.filter())
    return router


async def command(message: Message, command: CommandObject, bot: Bot, book: PhraseBook) -> None:
    await _screen(book, Setting(command.command.lower())).send(bot, message.chat.id)


async def show(tap: CallbackQuery, callback_data: ShowSetting, bot: Bot, book: PhraseBook) -> None:
    if callback_data.which is Setting.TIME_ZONE:
        await book.expect(PendingInput.TIME_ZONE)
    await _screen(book, callback_data.which).replace(bot, tap)


async def change(tap: CallbackQuery, callback_data: Change, bot: Bot, book: PhraseBook) -> None:
    routine, which = book.reader.routine, Setting.DIGEST
    match callback_data:
        case SetCadence(cadence=cadence):
            routine = replace(routine, cadence=cadence)
        case SetHour(hour=hour):
            routine = replace(routine, digest_hour=hour)
        case SetWeekday(day=day):
            routine = replace(routine, digest_weekday=day)
        case SetQuietHours(start=start, end=end):
            routine, which = (
                replace(routine, quiet_from=start, quiet_until=end),
                Setting.QUIET_HOURS,
            )
        case Pause(days=days):
            until = UNTIL_FURTHER_NOTICE if days is None else book.clock() + timedelta(days)
            routine, which = replace(routine, paused_until=until), Setting.PAUSE
    await _screen(await _with(book, routine), which).replace(bot, tap)


async def tap_zone(
    tap: CallbackQuery, callback_data: SetTimeZone, bot: Bot, book: PhraseBook
) -> None:
    await (await _set_zone(book, callback_data.zone)).replace(bot, tap)


async def type_zone(message: Message, bot: Bot, book: PhraseBook) -> None:
    await (await _set_zone(book, message.text or "")).send(bot, message.chat.id)


async def _set_zone(book: PhraseBook, typed: str) -> Screen:
    if (zone := find_zone(typed, book.clock())) is None:
        return Screen(book.t("zone-unknown"), _screen(book, Setting.TIME_ZONE).buttons)
    book = await _with(book, replace(book.reader.routine, time_zone=zone))
    await book.expect(None)
    return await overview(book)


async def _with(book: PhraseBook, routine: NotificationSchedule) -> PhraseBook:
    if routine != book.reader.routine:
        async with book.database.transaction() as tx:
            await readers.set_routine(tx, book.reader.id, routine, book.clock())
    return replace(book, reader=replace(book.reader, routine=routine))


def _screen(book: PhraseBook, which: Setting) -> Screen:
    return routine_screen(which, book.reader.routine, book.t, book.clock())
