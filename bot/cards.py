"""How a post looks in the chat."""

import re
from datetime import datetime, timedelta

from aiogram.methods import SendMessage
from aiogram.types import InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions
from aiogram.utils.formatting import Bold, Italic, Text, TextLink, as_list

from bot.buttons import AnswerCard, ShowCardMenu
from bot.layout import NAME_UNITS, button, keyboard, trim
from bot.texts import Say
from domain.events import Action
from storage.cards import Card

TITLE_UNITS = 250
EXCERPT_UNITS = 400
CHOSEN = "✓ "


def card_message(card: Card, chat_id: int, say: Say, now: datetime) -> SendMessage:
    source = trim(card.source_title, NAME_UNITS)
    if card.also_in:
        source += f" · {say('also-in', count=card.also_in)}"
    title = card_title(card)
    excerpt = trim(_without_title(card.text, card.title), EXCERPT_UNITS)
    reason = say(f"motive-{card.motive}", interest=trim(card.interest or "", NAME_UNITS))
    paragraphs: list[Text | str] = [
        Bold(TextLink(title, url=card.url) if card.url else title),
        excerpt,
        Italic(f"{source} · {age(now - card.published_at, say)} · {reason}"),
    ]
    return SendMessage(
        chat_id=chat_id,
        **as_list(*filter(None, paragraphs), sep="\n\n").as_kwargs(),
        link_preview_options=LinkPreviewOptions(
            is_disabled=card.url is None, url=card.url, prefer_small_media=card.url is not None
        ),
        reply_markup=card_buttons(card.id, None, say),
    )


def card_title(card: Card) -> str:
    return trim(card.title, TITLE_UNITS) or trim(card.source_title, NAME_UNITS)


def _without_title(text: str, title: str) -> str:
    """Feeds often open with the title again. One that merely begins a sentence has to stay."""
    repeat = re.match(rf"{re.escape(title)}(?:\.?(?:\n|$)|\. |(?<=[.!?…]) )", text)
    return text[repeat.end() if repeat else 0 :].strip()


def card_buttons(card_id: int, answer: Action | None, say: Say) -> InlineKeyboardMarkup:
    def rating(emoji: str, action: Action, style: str) -> InlineKeyboardButton:
        if answer is action:
            return button(CHOSEN + emoji, AnswerCard(card=card_id, action=Action.UNRATE), style)
        return button(emoji, AnswerCard(card=card_id, action=action))

    row = [rating("👍", Action.LIKE, "success"), rating("👎", Action.DISLIKE, "danger")]
    if answer in (None, Action.SKIP):
        label = (CHOSEN if answer else "") + say("button-next")
        row.append(button(label, AnswerCard(card=card_id, action=Action.SKIP)))
    return keyboard([*row, button("⋯", ShowCardMenu(card=card_id, is_open=True))])


def age(elapsed: timedelta, say: Say) -> str:
    for unit, length in (
        ("years", timedelta(days=365)),
        ("months", timedelta(days=30)),
        ("days", timedelta(days=1)),
        ("hours", timedelta(hours=1)),
        ("minutes", timedelta(minutes=1)),
    ):
        if elapsed >= length:
            return say(f"age-{unit}", count=elapsed // length)
    return say("age-now")
