from datetime import UTC, datetime

import pytest

from bot.handlers.settings.time_zones import OTHER_NAMES, find_zone
from bot.ui.translator import LANGUAGES, Translator
from winnow.domain.notifications import zone_named

NOW = datetime(2026, 7, 1, 23, 58, tzinfo=UTC)


@pytest.mark.parametrize(
    ("zone", "spellings"),
    [
        ("Europe/Moscow", ["Москва", " moscow ", "europe/moscow", "Питер", "St. Petersburg"]),
        ("America/New_York", ["new york", "Нью-Йорк", "нью йорк", "Washington", "EST"]),
        ("America/Sao_Paulo", ["Sao Paulo", "São Paulo"]),
        ("Europe/Zurich", ["Zürich", "Switzerland", "Швейцария"]),
        ("Asia/Kolkata", ["India", "Delhi"]),
        ("UTC+03:00", ["UTC+3", "gmt + 3", "+3", "+03:00", "+0300", "МСК", "02:59", "3.01 am"]),
        ("UTC+05:00", ["мск+2", "MSK+2"]),
        ("UTC+05:30", ["UTC+5:30", "+5.5", "5:28"]),
        ("UTC-05:00", ["UTC-5", "UTC−5", "18:58", "7:00 PM"]),
        ("UTC+13:00", ["+13", "12:58"]),
        ("UTC+00:00", ["UTC", "00:00"]),
        (None, ["", "...", "Atlantis", "UTC+15", "25:00", "3", "../../etc/passwd", "Etc/GMT+3"]),
    ],
)
def test_a_zone_is_found_as_people_type_it(zone, spellings):
    assert {text: find_zone(text, NOW) for text in spellings} == dict.fromkeys(spellings, zone)
    assert zone_named(zone).utcoffset(NOW) is not None


def test_every_zone_that_the_bot_names_is_one_that_it_takes():
    offered = [zone for code in LANGUAGES for zone in Translator(code)("common-zones").split()]
    for zone in (*offered, *OTHER_NAMES):
        assert find_zone(zone, NOW) == zone
