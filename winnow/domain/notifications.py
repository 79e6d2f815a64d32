"""When a reader wants to hear from the bot, on their own clock."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from enum import StrEnum
from zoneinfo import ZoneInfo

UNTIL_FURTHER_NOTICE = datetime(9000, 1, 1, tzinfo=UTC)


class Cadence(StrEnum):
    """How often a reader gets a digest."""

    OFF = "off"
    DAILY = "daily"
    WEEKLY = "weekly"


def zone_named(name: str | None) -> tzinfo:
    """From an IANA name, or a fixed offset such as UTC+05:30. With none, UTC."""
    if name and name.startswith(("UTC+", "UTC-")):
        return datetime.strptime(name, "UTC%z").tzinfo or UTC
    return ZoneInfo(name) if name else UTC


@dataclass(frozen=True, slots=True)
class NotificationSchedule:
    """A reader's digest time, quiet hours and pause."""

    time_zone: str | None = None
    cadence: Cadence = Cadence.OFF
    digest_hour: int = 9
    digest_weekday: int = 0
    """From 0 for Monday."""
    quiet_from: int = 0
    quiet_until: int = 0
    """With both hours the same, there are no quiet ones."""
    paused_until: datetime | None = None

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(zone_named(self.time_zone))

    def next_digest(self, after: datetime) -> datetime | None:
        """One that falls in quiet hours is due when they end, and one in a pause is skipped."""
        if self.cadence is Cadence.OFF:
            return None
        after = max(after, self.paused_until or after)
        days = (self.local(after).date() + timedelta(days=ahead) for ahead in range(-1, 9))
        return next(
            moment
            for day in days
            if self.cadence is Cadence.DAILY or day.weekday() == self.digest_weekday
            if (moment := self.after_quiet_hours(self._at(day, self.digest_hour))) > after
        )

    def is_paused(self, now: datetime) -> bool:
        return self.paused_until is not None and now < self.paused_until

    def after_quiet_hours(self, now: datetime) -> datetime:
        """`now` itself, outside them."""
        local = self.local(now)
        if (local.hour - self.quiet_from) % 24 >= (self.quiet_until - self.quiet_from) % 24:
            return now
        day = local.date() + timedelta(days=local.hour >= self.quiet_until)
        return max(self._at(day, self.quiet_until), now)

    def _at(self, day: date, hour: int) -> datetime:
        """An hour that the clocks skip becomes the next; of one that they repeat, the first."""
        return datetime.combine(day, time(hour), zone_named(self.time_zone)).astimezone(UTC)
