"""/digest, /pause, quiet hours and the time zone."""

from dataclasses import replace
from datetime import timedelta
from typing import get_args

from aiogram import F, Router
from aiogram.filters import Command, CommandObject
from aiogram.types import CallbackQuery, Message

from bot.context import ReaderContext
from bot.handlers.filters import PendingInput, answers
from bot.handlers.settings.notification_texts import notifications_screen
from bot.handlers.settings.settings import show_overview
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
from winnow.domain.notifications import UNTIL_FURTHER_NOTICE
from winnow.services.accounts import AccountService
from winnow.services.preferences import PreferenceService

Change = SetCadence | SetHour | SetWeekday | SetQuietHours | Pause


def register(router: Router) -> None:
    router.message.register(command, Command(Setting.DIGEST, Setting.PAUSE, ignore_case=True))
    router.message.register(set_zone, answers(PendingInput.TIME_ZONE), F.text.as_("text"))
    router.callback_query.register(show, ShowSetting.filter())
    router.callback_query.register(set_zone, SetTimeZone.filter())
    for kind in get_args(Change):
        router.callback_query.register(change, kind.filter())


async def command(_: Message, command: CommandObject, ctx: ReaderContext) -> None:
    which = Setting(command.command.lower())
    await ctx.send(notifications_screen(which, ctx.reader.notifications, ctx.t, ctx.now))


async def show(_: CallbackQuery, callback_data: ShowSetting, ctx: ReaderContext) -> None:
    if callback_data.which is Setting.TIME_ZONE:
        await ctx.expect(PendingInput.TIME_ZONE)
    await ctx.show(
        notifications_screen(callback_data.which, ctx.reader.notifications, ctx.t, ctx.now)
    )


async def change(
    _: CallbackQuery, callback_data: Change, ctx: ReaderContext, accounts: AccountService
) -> None:
    wanted, which = ctx.reader.notifications, Setting.DIGEST
    match callback_data:
        case SetCadence(cadence=cadence):
            wanted = replace(wanted, cadence=cadence)
        case SetHour(hour=hour):
            wanted = replace(wanted, digest_hour=hour)
        case SetWeekday(day=day):
            wanted = replace(wanted, digest_weekday=day)
        case SetQuietHours(start=start, end=end):
            wanted = replace(wanted, quiet_from=start, quiet_until=end)
            which = Setting.QUIET_HOURS
        case Pause(days=days):
            until = UNTIL_FURTHER_NOTICE if days is None else ctx.now + timedelta(days)
            wanted, which = replace(wanted, paused_until=until), Setting.PAUSE
    await accounts.set_notifications(ctx.reader, wanted)
    await ctx.show(notifications_screen(which, wanted, ctx.t, ctx.now))


async def set_zone(
    event: Message | CallbackQuery,
    ctx: ReaderContext,
    accounts: AccountService,
    preferences: PreferenceService,
    text: str = "",
    callback_data: SetTimeZone | None = None,
) -> None:
    """From a button, or from the `text` of the answer to the question."""
    if (zone := find_zone(callback_data.zone if callback_data else text, ctx.now)) is None:
        choices = notifications_screen(
            Setting.TIME_ZONE, ctx.reader.notifications, ctx.t, ctx.now
        ).buttons
        await ctx.show(Screen(ctx.t("zone-unknown"), choices))
        return
    reader = await accounts.set_notifications(
        ctx.reader, replace(ctx.reader.notifications, time_zone=zone)
    )
    await ctx.expect(None)
    await show_overview(event, replace(ctx, reader=reader), preferences)
