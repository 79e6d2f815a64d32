"""A time zone from what people call it: a city, an offset, or the time on their clock."""

import re
from datetime import UTC, datetime
from functools import cache
from zoneinfo import available_timezones

from babel import Locale

from bot.texts import LANGUAGES
from domain.phrases import fold

MOSCOW_MINUTES = 180
OFFSETS = range(-12 * 60, 14 * 60 + 1)

_OFFSET = re.compile(r"(utc|gmt|msk|мск)?(?:([-+−–])(\d{1,2})(?:[:.]?([0-5]\d))?)?")
_CLOCK = re.compile(r"([01]?\d|2[0-3])[:.]([0-5]\d)(am|pm)?")


def find_zone(text: str, now: datetime) -> str | None:
    """A name that `zone_named` takes."""
    if zone := _zones_by_name().get(_key(text)):
        return zone
    typed = "".join(text.lower().split())
    if clock := _CLOCK.fullmatch(typed):
        hour = int(clock[1]) % 12 + 12 * (clock[3] == "pm") if clock[3] else int(clock[1])
        utc = now.astimezone(UTC)
        ahead = 60 * (hour - utc.hour) + int(clock[2]) - utc.minute
        return _fixed((round(ahead / 15) * 15 + 11 * 60) % (24 * 60) - 11 * 60)
    if typed and (offset := _OFFSET.fullmatch(typed)):
        base, sign, hours, minutes = offset.groups("0")
        ahead = (60 * int(hours) + int(minutes)) * (1 if sign == "+" else -1)
        return _fixed(ahead + MOSCOW_MINUTES * (base in ("msk", "мск")))
    return None


def zone_label(zone: str, language: str) -> str:
    city = Locale(language).time_zones.get(zone, {}).get("city")
    return str(city or zone.rpartition("/")[2].replace("_", " "))


def _fixed(minutes: int) -> str | None:
    hours, rest = divmod(abs(minutes), 60)
    return f"UTC{'-' if minutes < 0 else '+'}{hours:02}:{rest:02}" if minutes in OFFSETS else None


def _key(name: str) -> str:
    return re.sub(r"[\s_.]|(?<=\D)-(?=\D)", "", fold(name))


@cache
def _zones_by_name() -> dict[str, str]:
    # Not Etc/GMT+3, whose sign is the opposite of what people mean.
    zones = sorted(z for z in available_timezones() if "/" in z and not z.startswith("Etc/"))
    names = {zone: zone for zone in reversed(zones)}
    names |= {zone_label(z, language): z for z in reversed(zones) for language in LANGUAGES}
    return {_key(name): zone for name, zone in names.items()}
