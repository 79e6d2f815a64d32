"""Posts as lines of a list."""

from aiogram.utils.formatting import Text, TextLink

from bot.layout import NAME_UNITS, trim
from storage.headlines import Headline

LONGEST_LINK_BYTES = 800
"""Telegram allows a message about 9,500 bytes of entities, and a list has up to ten links."""


def linked(title: str, url: str | None) -> Text:
    fits = url is not None and len(url.encode()) <= LONGEST_LINK_BYTES
    return TextLink(title, url=url) if url and fits else Text(title)


def headline_line(mark: str, post: Headline) -> Text:
    source = trim(post.source_title, NAME_UNITS)
    return Text(
        f"{mark} ", linked(trim(post.title, 2 * NAME_UNITS) or source, post.url), f" — {source}"
    )
