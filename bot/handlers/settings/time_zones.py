"""A time zone from what people call it: a place, an offset, or the time on their clock."""

import re
import unicodedata
from datetime import UTC, datetime
from functools import cache
from zoneinfo import available_timezones

from babel import Locale
from babel.core import get_global

from bot.ui.translator import LANGUAGES
from winnow.domain.phrases import normalise

MOSCOW_MINUTES = 180
OFFSETS = range(-12 * 60, 14 * 60 + 1)
# A clock alone cannot tell -11 from +13, and far more people live at +13.
WESTERNMOST_CLOCK = -10 * 60

# What people type, and the tz database does not name.
OTHER_NAMES = {
    "Europe/Moscow": "Saint Petersburg, St Petersburg, Kazan, Санкт-Петербург, Петербург, Питер, "
    "СПб, Казань, Нижний Новгород, Ростов-на-Дону, Краснодар, Воронеж, Сочи",
    "Asia/Yekaterinburg": "Ekaterinburg, Челябинск, Уфа, Пермь, Тюмень",
    "Asia/Vladivostok": "Хабаровск",
    "Asia/Almaty": "Astana, Kazakhstan, Астана, Алма-Ата, Казахстан",
    "Asia/Tashkent": "Uzbekistan, Узбекистан",
    "Europe/Kyiv": "Ukraine, Украина, Київ",
    "Europe/Berlin": "Germany, Munich, Германия, Мюнхен, CET, CEST",
    "Europe/Madrid": "Spain, Barcelona, Испания, Барселона",
    "Europe/Lisbon": "Portugal, Португалия",
    "Europe/London": "UK, England, Англия, BST",
    "Europe/Istanbul": "Ankara, Turkey, Анкара",
    "Asia/Nicosia": "Cyprus, Кипр",
    "Asia/Jerusalem": "Tel Aviv, Тель-Авив",
    "Asia/Kolkata": "Delhi, New Delhi, Mumbai, Bangalore, Дели",
    "Asia/Shanghai": "China, Beijing, Китай, Пекин",
    "America/New_York": "Washington, Boston, Вашингтон, ET, EST, EDT",
    "America/Chicago": "Houston, CT, CDT",
    "America/Los_Angeles": "San Francisco, Seattle, Сан-Франциско, PT, PST, PDT",
    "America/Toronto": "Ottawa, Оттава",
    "Pacific/Auckland": "New Zealand, Wellington, Новая Зеландия",
}

_OFFSET = re.compile(r"(utc|gmt|msk|мск)?(?:([-+−–])(\d{1,2})(?:[:.]?([0-5]\d)|([.,]5))?)?")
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
        return _fixed((round(ahead / 15) * 15 - WESTERNMOST_CLOCK) % (24 * 60) + WESTERNMOST_CLOCK)
    if typed and (offset := _OFFSET.fullmatch(typed)):
        base, sign, hours, minutes, _ = offset.groups("0")
        ahead = (60 * int(hours) + (30 if offset[5] else int(minutes))) * (1 if sign == "+" else -1)
        return _fixed(ahead + MOSCOW_MINUTES * (base in ("msk", "мск")))
    return None


def zone_label(zone: str, language: str) -> str:
    city = Locale(language).time_zones.get(zone, {}).get("city")
    return str(city or zone.rpartition("/")[2].replace("_", " "))


def _fixed(minutes: int) -> str | None:
    hours, rest = divmod(abs(minutes), 60)
    return f"UTC{'-' if minutes < 0 else '+'}{hours:02}:{rest:02}" if minutes in OFFSETS else None


def _key(name: str) -> str:
    letters = unicodedata.normalize("NFKD", normalise(name))
    return re.sub(r"[\s_.\u0300-\u036f]|(?<=\D)-(?=\D)", "", letters)


@cache
def _zones_by_name() -> dict[str, str]:
    # Not Etc/GMT+3, whose sign is the opposite of what people mean.
    zones = sorted(z for z in available_timezones() if "/" in z and not z.startswith("Etc/"))
    names = {zone: zone for zone in zones}
    names |= {
        str(Locale(language).territories.get(country, its_zones[0])): its_zones[0]
        for country, its_zones in get_global("territory_zones").items()
        if len(its_zones) == 1 and its_zones[0] in names
        for language in LANGUAGES
    }
    names |= {zone_label(z, language): z for z in reversed(zones) for language in LANGUAGES}
    names |= {name: zone for zone, others in OTHER_NAMES.items() for name in others.split(", ")}
    return {_key(name): zone for name, zone in names.items()}
