"""/feed, and the ways to answer a card: its buttons, a digest's, and native 👍/👎 reactions."""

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

from bot.context import ReaderContext
from bot.delivery import Delivery
from bot.handlers.feed.answers import answer_card
from bot.handlers.filters import own_card
from bot.ui.callback_data import AnswerCard, OpenFeed, RateInDigest
from bot.ui.digests import digest_buttons
from bot.ui.screens import if_possible, set_buttons, tapped_message
from bot.ui.translator import Translator
from winnow.db.interactions.cards import Card
from winnow.domain.errors import RankingUnavailable
from winnow.domain.events import ANSWERS, DISLIKES, Action
from winnow.services.feedback import FeedbackService

REACTIONS = {"👍": Action.LIKE, "👎": Action.DISLIKE}


def register(router: Router) -> None:
    router.message.register(open_feed, Command("feed", ignore_case=True))
    router.callback_query.register(open_feed, OpenFeed.filter())
    router.callback_query.register(on_tap, AnswerCard.filter(F.action.in_(ANSWERS)))
    router.message_reaction.register(on_reaction)
    router.error.register(report_ranking_unavailable, ExceptionTypeFilter(RankingUnavailable))
    is_rating = F.action.in_({Action.LIKE, Action.DISLIKE, Action.UNRATE})
    router.callback_query.register(on_digest_tap, RateInDigest.filter(is_rating), own_card)


async def report_ranking_unavailable(
    failure: ErrorEvent, bot: Bot, event_from_user: User, t: Translator
) -> None:
    """For any handler that needs more than the fallback ranking can give."""
    if tap := failure.update.callback_query:
        await if_possible(tap.answer())
    await bot.send_message(event_from_user.id, t("ranking-unavailable"))


async def open_feed(_: TelegramObject, ctx: ReaderContext, delivery: Delivery) -> None:
    await ctx.answer_tap()
    await delivery.send_next(ctx)


async def on_tap(
    _: CallbackQuery,
    callback_data: AnswerCard,
    ctx: ReaderContext,
    feedback: FeedbackService,
    delivery: Delivery,
) -> None:
    if card := await feedback.card(ctx.reader.id, callback_data.card):
        await answer_card(ctx, feedback, delivery, card, callback_data.action)
    else:
        await ctx.answer_tap(ctx.t("card-gone"))


async def on_reaction(
    reaction: MessageReactionUpdated,
    ctx: ReaderContext,
    feedback: FeedbackService,
    delivery: Delivery,
) -> None:
    before, after = _ratings(reaction.old_reaction), _ratings(reaction.new_reaction)
    card, standing = await feedback.card_in_message(ctx.reader.id, reaction.message_id)
    if card is None or before == after:
        return
    # Premium readers can hold both at once; the one set last counts.
    chosen = (after - before) or after
    if len(chosen) == 1:
        await answer_card(ctx, feedback, delivery, card, chosen.pop())
    elif not after and (Action.DISLIKE if standing in DISLIKES else standing) in before:
        await answer_card(ctx, feedback, delivery, card, Action.UNRATE)


def _ratings(reactions: Sequence[ReactionType]) -> set[Action]:
    emoji = {getattr(reaction, "emoji", None) for reaction in reactions}
    return {action for symbol, action in REACTIONS.items() if symbol in emoji}


async def on_digest_tap(
    tap: CallbackQuery,
    callback_data: RateInDigest,
    card: Card,
    ctx: ReaderContext,
    feedback: FeedbackService,
) -> None:
    ratings = await feedback.answer_in_digest(ctx.reader.id, card, callback_data.action)
    if (message_id := tapped_message(tap)) and ratings:
        await ctx.answer_tap()
        await set_buttons(ctx.bot, tap.from_user.id, message_id, digest_buttons(ratings, ctx.t))
    else:
        await ctx.answer_tap(ctx.t("card-too-old"))
