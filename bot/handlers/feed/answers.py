"""What follows an answer to a card: it is logged and ticked, and the first brings another."""

import asyncio
from datetime import datetime

from aiogram import Bot
from aiogram.types import CallbackQuery

from bot.delivery import Delivery
from bot.ui.callback_data import AddPhrase, PhraseList
from bot.ui.cards import card_buttons
from bot.ui.layout import button
from bot.ui.screens import if_possible, set_buttons, tapped_message
from bot.ui.translator import Translator
from winnow.db.accounts import drafts
from winnow.db.accounts.readers import Reader
from winnow.db.database import Transaction
from winnow.db.interactions import cards, events
from winnow.db.interactions.cards import Card
from winnow.domain.events import DISLIKES, Action, Event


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
    t: Translator,
    delivery: Delivery,
    inbox_id: int,
    card: Card,
    action: Action,
    tap: CallbackQuery | None = None,
) -> None:
    message_id = tapped_message(tap) if tap else card.message_id
    async with delivery.database.transaction() as tx:
        was_displaced = await cards.was_displaced(tx, reader.id, card, message_id)
        standing, is_news = await record_answer(tx, reader, card, action, delivery.clock())
        brings_card = action is not Action.UNRATE and await cards.is_first_answer(
            tx, card, inbox_id
        )

    toast = t("card-too-old") if message_id is None else None
    if action is Action.SKIP:
        toast = None if brings_card or was_displaced else t("card-passed")
    elif action in DISLIKES[1:]:
        toast = t(f"noted-{action}")
    marks = message_id is not None and not was_displaced and (is_news or brings_card)

    replies = [if_possible(tap.answer(toast))] if tap else []
    # Not after a reaction, which would stay on the message and so on the wrong post.
    if reader.replaces_cards and tap and message_id and brings_card:
        _, was_replaced = await asyncio.gather(
            replies.pop(), delivery.send_next(bot, reader, t, inbox_id, message_id)
        )
        marks, brings_card = not was_replaced, False
    if marks:
        buttons = card_buttons(card.id, standing, reader, t)
        replies.append(set_buttons(bot, reader.telegram_id, message_id, buttons))
    await asyncio.gather(
        *replies, *([delivery.send_next(bot, reader, t, inbox_id)] if brings_card else [])
    )
    if marks and standing is Action.LIKE:
        await _offer_interest(bot, reader, t, delivery, card, message_id)


async def _offer_interest(
    bot: Bot,
    reader: Reader,
    t: Translator,
    delivery: Delivery,
    card: Card,
    message_id: int | None,
) -> None:
    """Puts the offer under the card just liked, where it interrupts nothing."""
    phrase = await delivery.recommender.suggest_interest(reader.id, card.post_id)
    if phrase is None:
        return
    async with delivery.database.transaction() as tx:
        draft = await drafts.keep(tx, reader.id, phrase, delivery.clock())
    buttons = card_buttons(card.id, Action.LIKE, reader, t)
    accept = AddPhrase(to=PhraseList.INTERESTS, draft=draft, in_place=False)
    buttons.inline_keyboard.append([button(t("button-offer", phrase=phrase), accept)])
    await set_buttons(bot, reader.telegram_id, message_id, buttons)
