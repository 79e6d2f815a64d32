"""How a post looks in the chat."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from aiogram.types import InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions
from aiogram.utils.formatting import Bold, Italic, Text, as_list

from bot.ui.callback_data import AnswerCard, BlameTopic, OpenFeed, RateInDigest, ShowCardMenu
from bot.ui.layout import NAME_UNITS, Row, button, in_rows, is_linkable, keyboard, text_link, trim
from bot.ui.screens import Screen
from bot.ui.translator import Translator
from winnow.db.accounts.readers import Reader
from winnow.db.interactions.cards import Card
from winnow.domain.events import DISLIKES, Action

TITLE_UNITS = 250
EXCERPT_UNITS = 400
CHOSEN = "✓ "


def card_screen(
    card: Card, answer: Action | None, reader: Reader, t: Translator, now: datetime
) -> Screen:
    source = trim(card.source_title, NAME_UNITS)
    if card.also_in:
        source += f" · {t('also-in', count=card.also_in)}"
    title = card_title(card)
    reason = t(f"motive-{card.motive}", interest=trim(card.interest or "", NAME_UNITS))
    paragraphs: list[Text | str] = [
        Bold(text_link(title, card.url)),
        card_excerpt(card, EXCERPT_UNITS),
        Italic(f"{source} · {age(now - card.published_at, t)} · {reason}"),
    ]
    text, entities = as_list(*filter(None, paragraphs), sep="\n\n").render()
    preview = LinkPreviewOptions(is_disabled=False, url=card.url, prefer_small_media=True)
    buttons = card_buttons(card.id, answer, reader, t)
    return Screen(text, buttons, entities, preview=preview if is_linkable(card.url) else None)


def card_title(card: Card) -> str:
    return trim(card.title, TITLE_UNITS) or trim(card.source_title, NAME_UNITS)


def card_excerpt(card: Card, limit: int) -> str:
    """Feeds often open with the title again. One that merely begins a sentence has to stay."""
    repeat = re.match(rf"{re.escape(card.title)}(?:\.?(?:\n|$)|\. |(?<=[.!?…]) )", card.text)
    return trim(card.text[repeat.end() if repeat else 0 :].strip(), limit)


def rating_buttons(
    kind: type[AnswerCard | RateInDigest], card_id: int, answer: Action | None, suffix: str = ""
) -> Row:
    def rating(emoji: str, actions: Sequence[Action], style: str) -> InlineKeyboardButton:
        if answer in actions:
            return button(CHOSEN + emoji + suffix, kind(card=card_id, action=Action.UNRATE), style)
        return button(emoji + suffix, kind(card=card_id, action=actions[0]))

    return [rating("👍", [Action.LIKE], "success"), rating("👎", DISLIKES, "danger")]


def card_buttons(
    card_id: int, answer: Action | None, reader: Reader, t: Translator, *, asks_why: bool = True
) -> InlineKeyboardMarkup:
    row = rating_buttons(AnswerCard, card_id, answer)
    if answer and reader.replaces_cards:
        row.append(button(t("button-next"), OpenFeed()))  # No later card lies below this one.
    elif answer in (None, Action.SKIP):
        label = (CHOSEN if answer else "") + t("button-next")
        row.append(button(label, AnswerCard(card=card_id, action=Action.SKIP)))
    row.append(button("⋯", ShowCardMenu(card=card_id, is_open=True)))
    if not (answer is Action.DISLIKE and asks_why):
        return keyboard(row)
    reasons = [button(t("button-dislike_topic"), BlameTopic(card=card_id))]
    reasons += [
        button(t(f"button-{one}"), AnswerCard(card=card_id, action=one)) for one in DISLIKES[1:]
    ]
    return keyboard(row, *in_rows(reasons, 2))


def age(elapsed: timedelta, t: Translator) -> str:
    for unit, length in (
        ("years", timedelta(days=365)),
        ("months", timedelta(days=30)),
        ("days", timedelta(days=1)),
        ("hours", timedelta(hours=1)),
        ("minutes", timedelta(minutes=1)),
    ):
        if elapsed >= length:
            return t(f"age-{unit}", count=elapsed // length)
    return t("age-now")
