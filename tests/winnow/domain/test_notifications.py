from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from winnow.domain.notifications import (
    UNTIL_FURTHER_NOTICE,
    Cadence,
    NotificationSchedule,
    zone_named,
)

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
# Among them clocks that change at midnight, by half an hour, and at a quarter to the hour.
ZONES = (
    *("Europe/Berlin", "America/New_York", "America/Santiago", "America/Havana", "Africa/Cairo"),
    *("America/St_Johns", "Australia/Lord_Howe", "Pacific/Chatham", "Asia/Kolkata", "UTC-09:30"),
)

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
hours = st.integers(0, 3) | st.integers(0, 23)


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@cache
def days_of_change(zone):
    days = [utc("2025-01-01") + number * DAY for number in range(730)]
    offset = {day: day.astimezone(zone_named(zone)).utcoffset() for day in days}
    return [day for day, following in pairwise(days) if offset[day] != offset[following]] or days


@st.composite
def near_a_change(draw):
    zone = draw(st.sampled_from(ZONES))
    day = draw(st.sampled_from(days_of_change(zone)))
    return zone, day + timedelta(minutes=draw(st.integers(-24 * 60, 24 * 60)))


def coming(schedule, moment, count):
    return [moment := schedule.next_digest(moment) for _ in range(count)]


@seeded
@given(near_a_change(), hours, st.sampled_from([Cadence.DAILY, Cadence.WEEKLY]), st.integers(0, 6))
def test_a_digest_comes_once_a_period_when_the_clock_first_reaches_its_hour(
    place, hour, cadence, weekday
):
    zone, start = place
    schedule = NotificationSchedule(zone, cadence, hour, weekday)
    period = DAY if cadence is Cadence.DAILY else 7 * DAY
    moments = coming(schedule, start, 3)
    assert start < moments[0] <= start + period + HOUR
    dates = [schedule.local(moment).date() for moment in moments]
    assert [later - earlier for earlier, later in pairwise(dates)] == [period] * 2
    assert cadence is Cadence.DAILY or dates[0].weekday() == weekday
    for moment in moments:
        local, before = schedule.local(moment), schedule.local(moment - HOUR - timedelta(seconds=1))
        assert (before.date(), before.hour) < (local.date(), hour)
        is_skipped = local.utcoffset() > before.utcoffset()
        assert (local.hour, local.minute) == (hour, 0) or is_skipped


@seeded
@given(near_a_change(), st.integers(19, 24), st.integers(5, 11), hours)
def test_quiet_hours_end_on_the_local_clock_and_only_delay_a_digest(place, start, end, hour):
    zone, now = place
    schedule = NotificationSchedule(
        zone, Cadence.DAILY, hour, quiet_from=start % 24, quiet_until=end
    )
    quiet = {one % 24 for one in range(start, end + 24)}
    welcome = schedule.after_quiet_hours(now)
    if schedule.local(now).hour in quiet:
        assert now < welcome < now + DAY
        assert f"{schedule.local(welcome):%H:%M}" == f"{end:02}:00"
    else:
        assert welcome == now
    moments = coming(schedule, now, 3)
    assert not quiet & {schedule.local(moment).hour for moment in moments}
    assert moments[0] - now <= DAY + HOUR
    assert all(abs(later - earlier - DAY) <= HOUR for earlier, later in pairwise(moments))


@pytest.mark.parametrize(
    ("zone", "after", "expected"),
    [
        ("Europe/Berlin", "2026-03-28 12:00", ["2026-03-29 01:00", "2026-03-30 00:00"]),
        ("Europe/Berlin", "2026-10-24 12:00", ["2026-10-25 00:00", "2026-10-26 01:00"]),
        ("Australia/Lord_Howe", "2026-10-03 00:00", ["2026-10-03 15:30", "2026-10-04 15:00"]),
        ("UTC+05:45", "2026-03-01 00:00", ["2026-03-01 20:15", "2026-03-02 20:15"]),
    ],
    ids=["skipped", "repeated", "half skipped", "fixed"],
)
def test_two_in_the_morning(zone, after, expected):
    assert coming(NotificationSchedule(zone, Cadence.DAILY, 2), utc(after), 2) == list(
        map(utc, expected)
    )


def test_no_digest_is_due_until_asked_for_or_within_a_pause():
    now, daily = utc("2026-03-01 12:00"), NotificationSchedule(cadence=Cadence.DAILY)
    assert NotificationSchedule().next_digest(now) is None
    assert replace(daily, paused_until=now + 7 * DAY).next_digest(now) == utc("2026-03-09 09:00")
    assert replace(daily, paused_until=now - 7 * DAY).next_digest(now) == utc("2026-03-02 09:00")
    assert replace(daily, paused_until=UNTIL_FURTHER_NOTICE).next_digest(now).year == 9000
