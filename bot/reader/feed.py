"""/feed, and the answers to a card: its buttons, and native 👍/👎 reactions."""

import asyncio
from collections.abc import Sequence

from aiogram import Bot, F, Router
from aiogram.filters import Command
from aiogram.types import (
    CallbackQuery,
    InlineKeyboardMarkup,
    Message,
    MessageReactionUpdated,
    ReactionType,
    TelegramObject,
)

from bot.buttons import AddPhrase, AnswerCard, OpenFeed, PhraseList
from bot.cards import card_buttons
from bot.delivery import Delivery
from bot.layout import button
from bot.screens import if_possible
from bot.texts import Say
from domain.events import ANSWERS, Action, Event
from storage import cards, drafts, events
from storage.cards import Card
from storage.database import Database
from storage.readers import Reader

REACTIONS = {"👍": Action.LIKE, "👎": Action.DISLIKE}


def feed_router() -> Router:
    router = Router()
    router.message.register(open_feed, Command("feed", ignore_case=True))
    router.callback_query.register(open_feed, OpenFeed.filter())
    router.callback_query.register(on_tap, AnswerCard.filter(F.action.in_(ANSWERS)))
    router.message_reaction.register(on_reaction)
    return router


async def open_feed(
    event: TelegramObject, bot: Bot, reader: Reader, say: Say, delivery: Delivery, cause: int
) -> None:
    if isinstance(event, CallbackQuery):
        await if_possible(event.answer())
    await delivery.send_next(bot, reader, say, cause)


async def on_tap(
    tap: CallbackQuery,
    callback_data: AnswerCard,
    bot: Bot,
    reader: Reader,
    say: Say,
    database: Database,
    delivery: Delivery,
    cause: int,
) -> None:
    async with database.transaction() as tx:
        card = await cards.find(tx, reader.id, callback_data.card)
    if card is None:
        await if_possible(tap.answer(say("card-gone")))
        return
    await _answer(bot, reader, say, delivery, cause, card, callback_data.action, tap)


async def on_reaction(
    reaction: MessageReactionUpdated,
    bot: Bot,
    reader: Reader,
    say: Say,
    database: Database,
    delivery: Delivery,
    cause: int,
) -> None:
    before, after = _ratings(reaction.old_reaction), _ratings(reaction.new_reaction)
    async with database.transaction() as tx:
        card = await cards.in_message(tx, reader.id, reaction.message_id)
        if card is None or before == after:
            return
        standing = await events.last_answer(tx, reader.id, card.post_id)
    # Premium readers can hold both at once; the one set last counts.
    chosen = (after - before) or after
    if len(chosen) == 1:
        await _answer(bot, reader, say, delivery, cause, card, chosen.pop())
    elif not after and standing in before:
        await _answer(bot, reader, say, delivery, cause, card, Action.UNRATE)


def _ratings(reactions: Sequence[ReactionType]) -> set[Action]:
    emoji = {getattr(reaction, "emoji", None) for reaction in reactions}
    return {action for symbol, action in REACTIONS.items() if symbol in emoji}


def _changes(standing: Action | None, action: Action) -> bool:
    if action is Action.SKIP:
        return standing is None  # Moving on never erases a rating.
    if action is Action.UNRATE:
        return standing in REACTIONS.values()
    return action is not standing


async def _answer(
    bot: Bot,
    reader: Reader,
    say: Say,
    delivery: Delivery,
    cause: int,
    card: Card,
    action: Action,
    tap: CallbackQuery | None = None,
) -> None:
    async with delivery.database.transaction() as tx:
        standing = await events.last_answer(tx, reader.id, card.post_id)
        if is_news := _changes(standing, action):
            standing = action
            await events.append(tx, [Event(reader.id, delivery.clock(), action, card.post_id)])
        brings_card = action is not Action.UNRATE and await cards.is_first_answer(tx, card, cause)

    message_id, toast = card.message_id, None
    if tap and isinstance(tap.message, Message):
        message_id = tap.message.message_id
    elif tap:
        message_id, toast = None, say("card-too-old")
    if action is Action.SKIP:
        toast = None if brings_card else say("card-passed")
    marks = message_id is not None and (is_news or brings_card)

    replies = [if_possible(tap.answer(toast))] if tap else []
    if marks:
        replies.append(_set_buttons(bot, reader, message_id, card_buttons(card.id, standing, say)))
    if brings_card:
        replies.append(delivery.send_next(bot, reader, say, cause))
    await asyncio.gather(*replies)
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
    buttons = card_buttons(card.id, Action.LIKE, say)
    accept = AddPhrase(to=PhraseList.INTERESTS, draft=draft, in_place=False)
    buttons.inline_keyboard.append([button(say("button-offer", phrase=phrase), accept)])
    await _set_buttons(bot, reader, message_id, buttons)


async def _set_buttons(
    bot: Bot, reader: Reader, message_id: int | None, buttons: InlineKeyboardMarkup
) -> None:
    await if_possible(
        bot.edit_message_reply_markup(
            chat_id=reader.telegram_id, message_id=message_id, reply_markup=buttons
        )
    )
