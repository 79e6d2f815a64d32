"""Posts as lines of a list."""

from collections.abc import Callable, Iterable

from aiogram.filters.callback_data import CallbackData
from aiogram.utils.formatting import Text, as_list

from bot.ui.callback_data import OpenPost
from bot.ui.layout import NAME_UNITS, button, in_rows, keyboard, page_buttons, text_link, trim
from bot.ui.screens import Screen
from winnow.db.content.headlines import Headline
from winnow.services.paging import Page

LONGEST_LINK_BYTES = 800
"""Telegram allows a message about 9,500 bytes of entities, and a list has up to ten links."""


def linked(title: str, url: str | None) -> Text:
    """For a list."""
    return text_link(title, url if url and len(url.encode()) <= LONGEST_LINK_BYTES else None)


def headline_line(mark: str, post: Headline) -> Text:
    source = trim(post.source_title, NAME_UNITS)
    return Text(
        f"{mark} ", linked(trim(post.title, 2 * NAME_UNITS) or source, post.url), f" — {source}"
    )


def posts_screen(
    title: str, posts: Iterable[Headline], page_number: int, to_page: Callable[[int], CallbackData]
) -> Screen:
    """A page of a numbered list, in which each number opens its post's card."""
    page = Page.of(list(enumerate(posts, 1)), page_number)
    lines = (headline_line(f"{number}.", post) for number, post in page.items)
    text, entities = as_list(title, *lines).render()
    openers = (button(str(number), OpenPost(post=post.post_id)) for number, post in page.items)
    return Screen(text, keyboard(*in_rows(openers, 5), page_buttons(page, to_page)), entities)
