"""A reader's digest, quiet hours and pause in words, and the screens that change it."""

from collections.abc import Iterable
from datetime import datetime

from aiogram.types import InlineKeyboardButton
from babel.dates import format_datetime, get_day_names

from bot.handlers.settings.time_zones import zone_label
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
from bot.ui.cards import CHOSEN
from bot.ui.layout import Row, button, in_rows, keyboard
from bot.ui.screens import Screen
from bot.ui.translator import Translator
from winnow.domain.notifications import UNTIL_FURTHER_NOTICE, Cadence, NotificationSchedule

QUIET_FROM, QUIET_UNTIL = (20, 21, 22, 23, 0, 1), (6, 7, 8, 9, 10, 11)
USUAL_QUIET = 22, 8
PAUSE_DAYS = (1, 7, 30)


def notification_params(
    schedule: NotificationSchedule, t: Translator, now: datetime
) -> dict[str, str]:
    def when(moment: datetime) -> str:
        return format_datetime(schedule.local(moment), "EEE, d MMM, HH:mm", locale=t.language)

    upcoming, until = schedule.next_digest(now), schedule.paused_until
    digest = t(f"digest-{schedule.cadence}")
    if upcoming and until == UNTIL_FURTHER_NOTICE:
        digest += f"; {t('digest-after-pause')}"
    elif upcoming:
        digest += f"; {t('digest-next', time=when(upcoming))}"
    zone = zone_label(schedule.time_zone, t.language) if schedule.time_zone else t("zone-unset")
    pause = t("pause-none")
    if until and schedule.is_paused(now):
        pause = (
            t("pause-open") if until == UNTIL_FURTHER_NOTICE else t("pause-until", time=when(until))
        )
    quiet = f"{schedule.quiet_from:02}:00–{schedule.quiet_until:02}:00"
    return {
        "digest": digest,
        "zone": f"{zone}, {schedule.local(now):%H:%M}",
        "quiet": t("quiet-none") if schedule.quiet_from == schedule.quiet_until else quiet,
        "pause": pause,
    }


def notifications_screen(
    which: Setting, schedule: NotificationSchedule, t: Translator, now: datetime
) -> Screen:
    rows: Iterable[Row]
    if which is Setting.DIGEST:
        rows = _digest_rows(schedule, t)
    elif which is Setting.QUIET_HOURS:
        rows = _quiet_rows(schedule, t)
    elif which is Setting.PAUSE:
        rows = _pause_rows(schedule.is_paused(now), t)
    else:
        zones = t("common-zones").split()
        choices = (
            _ticked(button(zone_label(z, t.language), SetTimeZone(zone=z)), z == schedule.time_zone)
            for z in zones
        )
        rows = in_rows(choices, 3)
    text = t(f"setting-{which}", **notification_params(schedule, t, now))
    if not schedule.time_zone and which in (Setting.DIGEST, Setting.QUIET_HOURS):
        text += f"\n\n{t('zone-reminder')}"
        rows = [*rows, [button(t("button-time-zone"), ShowSetting(which=Setting.TIME_ZONE))]]
    back = button(t("button-settings"), ShowSetting(which=Setting.ALL))
    return Screen(text, keyboard(*rows, [back]))


def _ticked(choice: InlineKeyboardButton, is_chosen: bool) -> InlineKeyboardButton:
    return choice.model_copy(update={"text": CHOSEN + choice.text}) if is_chosen else choice


def _digest_rows(schedule: NotificationSchedule, t: Translator) -> Iterable[Row]:
    yield [
        _ticked(button(t(f"button-{one}"), SetCadence(cadence=one)), one is schedule.cadence)
        for one in Cadence
    ]
    if schedule.cadence is Cadence.WEEKLY:
        names = get_day_names("abbreviated", locale=t.language)
        days = (
            _ticked(button(names[day], SetWeekday(day=day)), day == schedule.digest_weekday)
            for day in range(7)
        )
        yield from in_rows(days, 4)
    if schedule.cadence is not Cadence.OFF:
        hours = (
            _ticked(button(f"{hour:02}", SetHour(hour=hour)), hour == schedule.digest_hour)
            for hour in range(24)
        )
        yield from in_rows(hours, 6)


def _quiet_rows(schedule: NotificationSchedule, t: Translator) -> Iterable[Row]:
    now_set = schedule.quiet_from, schedule.quiet_until
    start, end = USUAL_QUIET if len(set(now_set)) == 1 else now_set

    def choice(label: str, hours: tuple[int, int]) -> InlineKeyboardButton:
        return _ticked(button(label, SetQuietHours(start=hours[0], end=hours[1])), hours == now_set)

    yield from in_rows((choice(f"🌙 {hour:02}:00", (hour, end)) for hour in QUIET_FROM), 3)
    yield from in_rows((choice(f"☀️ {hour:02}:00", (start, hour)) for hour in QUIET_UNTIL), 3)
    yield [choice(t("button-no-quiet"), (0, 0))]


def _pause_rows(is_paused: bool, t: Translator) -> Iterable[Row]:
    if is_paused:
        yield [button(t("button-resume"), Pause(days=0), "primary")]
    yield [button(t("button-pause-days", count=days), Pause(days=days)) for days in PAUSE_DAYS]
    yield [button(t("button-pause-open"), Pause(days=None))]
