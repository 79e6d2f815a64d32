"""/feed, and the ways to answer a card: its buttons, and native 👍/👎 reactions."""

from collections.abc import Sequence

from aiogram import Bot, F, Router
from aiogram.filters import Command, ExceptionTypeFilter
from aiogram.types import (
    CallbackQuery,
    ErrorEvent,
    MessageReactionUpdated,
    ReactionType,
    TelegramObject,
    User,
)

from bot.delivery import Delivery
from bot.handlers.feed.answers import answer_card
from bot.ui.callback_data import AnswerCard, OpenFeed
from bot.ui.screens import if_possible
from bot.ui.translator import Translator
from winnow.db.accounts.readers import Reader
from winnow.db.database import Database
from winnow.db.interactions import cards, events
from winnow.domain.errors import RankingUnavailable
from winnow.domain.events import ANSWERS, DISLIKES, Action

REACTIONS = {"👍": Action.LIKE, "👎": Action.DISLIKE}


def feed_router() -> Router:
    router = Router()
    router.message.register(open_feed, Command("feed", ignore_case=True))
    router.callback_query.register(open_feed, OpenFeed.filter())
    router.callback_query.register(on_tap, AnswerCard.filter(F.action.in_(ANSWERS)))
    router.message_reaction.register(on_reaction)
    router.error.register(ask_for_patience, ExceptionTypeFilter(RankingUnavailable))
    return router


async def ask_for_patience(
    failure: ErrorEvent, bot: Bot, event_from_user: User, t: Translator
) -> None:
    """For any handler that needs more than the plain feed can give."""
    if tap := failure.update.callback_query:
        await if_possible(tap.answer())
    await bot.send_message(event_from_user.id, t("ranking-unavailable"))


async def open_feed(
    event: TelegramObject,
    bot: Bot,
    reader: Reader,
    t: Translator,
    delivery: Delivery,
    inbox_id: int,
) -> None:
    if isinstance(event, CallbackQuery):
        await if_possible(event.answer())
    await delivery.send_next(bot, reader, t, inbox_id)


async def on_tap(
    tap: CallbackQuery,
    callback_data: AnswerCard,
    bot: Bot,
    reader: Reader,
    t: Translator,
    database: Database,
    delivery: Delivery,
    inbox_id: int,
) -> None:
    async with database.transaction() as tx:
        card = await cards.find(tx, reader.id, callback_data.card)
    if card is None:
        await if_possible(tap.answer(t("card-gone")))
        return
    await answer_card(bot, reader, t, delivery, inbox_id, card, callback_data.action, tap)


async def on_reaction(
    reaction: MessageReactionUpdated,
    bot: Bot,
    reader: Reader,
    t: Translator,
    database: Database,
    delivery: Delivery,
    inbox_id: int,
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
        await answer_card(bot, reader, t, delivery, inbox_id, card, chosen.pop())
    elif not after and (Action.DISLIKE if standing in DISLIKES else standing) in before:
        await answer_card(bot, reader, t, delivery, inbox_id, card, Action.UNRATE)


def _ratings(reactions: Sequence[ReactionType]) -> set[Action]:
    emoji = {getattr(reaction, "emoji", None) for reaction in reactions}
    return {action for symbol, action in REACTIONS.items() if symbol in emoji}
