"""What follows an answer to a card: it is logged and ticked, and the first brings another."""

import asyncio
from datetime import datetime

from aiogram import Bot
from aiogram.types import CallbackQuery

from bot.buttons import AddPhrase, PhraseList
from bot.cards import card_buttons
from bot.delivery import Delivery
from bot.layout import button
from bot.screens import if_possible, set_buttons, tapped_message
from bot.texts import Say
from domain.events import DISLIKES, Action, Event
from storage import cards, drafts, events
from storage.cards import Card
from storage.database import Transaction
from storage.readers import Reader


def _changes(standing: Action | None, action: Action) -> bool:
    if action is Action.SKIP:
        return standing is None  # Moving on never erases a rating.
    if action is Action.UNRATE:
        return standing in (Action.LIKE, *DISLIKES)
    return action is not standing


async def record_answer(
    tx: Transaction, reader: Reader, card: Card, action: Action, now: datetime
) -> tuple[Action | None, bool]:
    """Returns the answer that stands afterwards, and whether it is a new one."""
    standing = await events.last_answer(tx, reader.id, card.post_id)
    if not _changes(standing, action):
        return standing, False
    await events.append(tx, [Event(reader.id, now, action, card.post_id, context=card.context)])
    return action, True


async def answer_card(
    bot: Bot,
    reader: Reader,
    say: Say,
    delivery: Delivery,
    cause: int,
    card: Card,
    action: Action,
    tap: CallbackQuery | None = None,
) -> None:
    message_id = tapped_message(tap) if tap else card.message_id
    async with delivery.database.transaction() as tx:
        was_displaced = await cards.was_displaced(tx, reader.id, card, message_id)
        standing, is_news = await record_answer(tx, reader, card, action, delivery.clock())
        brings_card = action is not Action.UNRATE and await cards.is_first_answer(tx, card, cause)

    toast = say("card-too-old") if message_id is None else None
    if action is Action.SKIP:
        toast = None if brings_card or was_displaced else say("card-passed")
    elif action in DISLIKES[1:]:
        toast = say(f"noted-{action}")
    marks = message_id is not None and not was_displaced and (is_news or brings_card)

    replies = [if_possible(tap.answer(toast))] if tap else []
    # Not after a reaction, which would stay on the message and so on the wrong post.
    if reader.replaces_cards and tap and message_id and brings_card:
        _, was_replaced = await asyncio.gather(
            replies.pop(), delivery.send_next(bot, reader, say, cause, message_id)
        )
        marks, brings_card = not was_replaced, False
    if marks:
        buttons = card_buttons(card.id, standing, reader, say)
        replies.append(set_buttons(bot, reader.telegram_id, message_id, buttons))
    await asyncio.gather(
        *replies, *([delivery.send_next(bot, reader, say, cause)] if brings_card else [])
    )
    if marks and standing is Action.LIKE:
        await _offer_interest(bot, reader, say, delivery, card, message_id)


async def _offer_interest(
    bot: Bot, reader: Reader, say: Say, delivery: Delivery, card: Card, message_id: int | None
) -> None:
    """Puts the offer under the card just liked, where it interrupts nothing."""
    phrase = await delivery.recommender.suggest_interest(reader.id, card.post_id)
    if phrase is None:
        return
    async with delivery.database.transaction() as tx:
        draft = await drafts.keep(tx, reader.id, phrase, delivery.clock())
    buttons = card_buttons(card.id, Action.LIKE, reader, say)
    accept = AddPhrase(to=PhraseList.INTERESTS, draft=draft, in_place=False)
    buttons.inline_keyboard.append([button(say("button-offer", phrase=phrase), accept)])
    await set_buttons(bot, reader.telegram_id, message_id, buttons)
