from aiogram import F, Router
from aiogram.types import CallbackQuery

from bot.context import ReaderContext
from bot.handlers.filters import own_card
from bot.ui.callback_data import RateInDigest
from bot.ui.digests import digest_buttons
from bot.ui.screens import set_buttons, tapped_message
from winnow.db.interactions.cards import Card
from winnow.domain.events import Action
from winnow.services.feedback import FeedbackService


def digest_ratings_router() -> Router:
    router = Router()
    is_rating = F.action.in_({Action.LIKE, Action.DISLIKE, Action.UNRATE})
    router.callback_query.register(rate, RateInDigest.filter(is_rating), own_card)
    return router


async def rate(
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
