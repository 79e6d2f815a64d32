"""Fitting text and buttons into Telegram's limits."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeGuard

from aiogram.filters.callback_data import CallbackData
from aiogram.types import InlineKeyboardButton, InlineKeyboardMarkup
from aiogram.utils.formatting import Text, TextLink

from winnow.domain.links import domain_of
from winnow.services.paging import Page

Row = list[InlineKeyboardButton]

MESSAGE_UNITS = 4096
LABEL_UNITS = 40
NAME_UNITS = 80


def units(text: str) -> int:
    """Length as Telegram counts it for entities: in UTF-16 code units."""
    return len(text.encode("utf-16-le")) // 2


def trim(text: str, limit: int) -> str:
    """Cuts to `limit` units, at a space if one is near."""
    if units(text) <= limit:
        return text
    cut = text.encode("utf-16-le")[: 2 * (limit - 1)].decode("utf-16-le", errors="ignore")
    space = max(cut.rfind(" "), cut.rfind("\n"))
    if space > 0.8 * len(cut):
        cut = cut[:space]
    return cut.rstrip(" \n,;:.—–-") + "…"


def into_messages(lines: Iterable[str]) -> Iterator[str]:
    """Joins lines into as few messages as will hold them all."""
    message = ""
    for line in lines:
        if message and units(message) + 1 + units(line) > MESSAGE_UNITS:
            yield message
            message = ""
        message = f"{message}\n{line}" if message else line
    if message:
        yield message


def is_linkable(url: str | None) -> TypeGuard[str]:
    """Telegram refuses a whole message over one link whose host has no dot."""
    return "." in domain_of(url or "")


def text_link(text: str, url: str | None) -> Text:
    return TextLink(text, url=url) if is_linkable(url) else Text(text)


def button(label: str, data: CallbackData, style: str | None = None) -> InlineKeyboardButton:
    return InlineKeyboardButton(
        text=trim(label, LABEL_UNITS), callback_data=data.pack(), style=style
    )


def in_rows(buttons: Iterable[InlineKeyboardButton], width: int) -> list[Row]:
    remaining = iter(buttons)
    return list(iter(lambda: list(islice(remaining, width)), []))


def keyboard(*rows: Row) -> InlineKeyboardMarkup:
    return InlineKeyboardMarkup(inline_keyboard=[row for row in rows if row])


def page_buttons(page: Page[Any], to_page: Callable[[int], CallbackData]) -> Row:
    row = []
    if page.number > 0:
        row.append(button(f"◀ {page.number}/{page.count}", to_page(page.number - 1)))
    if page.number + 1 < page.count:
        row.append(button(f"{page.number + 2}/{page.count} ▶", to_page(page.number + 1)))
    return row
