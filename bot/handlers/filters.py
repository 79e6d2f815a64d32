"""Filters that several features use. Most also give the handler an argument.

A tap that every filter refuses ends in `plain_messages.unknown_button`, which says it has expired.
"""

from enum import StrEnum
from typing import Any

from aiogram import F
from aiogram.filters import Filter, MagicData, and_f
from aiogram.types import CallbackQuery

from bot.context import ReaderContext
from bot.ui.screens import tapped_message
from winnow.db.interactions.cards import Card
from winnow.services.feedback import FeedbackService


class PendingInput(StrEnum):
    """A question that the reader's next plain message answers. So is each `PhraseList`."""

    SEARCH = "search"
    TIME_ZONE = "time-zone"
    BROADCAST = "broadcast"


def answers(question: StrEnum) -> Filter:
    return and_f(MagicData(F.reader.awaiting == question), F.text, ~F.text.startswith("/"))


async def with_page(_: object, callback_data: Any) -> dict[str, int]:
    """Gives the button's `page_number`. A handler with a default for it can serve a command too."""
    return {"page_number": callback_data.page}


async def own_draft(_: object, callback_data: Any, ctx: ReaderContext) -> dict[str, str] | bool:
    """Gives the `text` of the button's `draft`."""
    text = await ctx.conversation.draft(ctx.reader.id, callback_data.draft)
    return text is not None and {"text": text}


async def own_card(
    tap: CallbackQuery, callback_data: Any, ctx: ReaderContext, feedback: FeedbackService
) -> dict[str, Card] | bool:
    """Gives the button's `card`, if it is still in the message."""
    card = await feedback.card(ctx.reader.id, callback_data.card, tapped_message(tap))
    return card is not None and {"card": card}
