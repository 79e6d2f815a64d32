from aiogram import Bot, F, Router
from aiogram.types import CallbackQuery

from bot.handlers.feed.answers import record_answer
from bot.handlers.feed.card_menu import own_card
from bot.ui.callback_data import RateInDigest
from bot.ui.digests import digest_buttons
from bot.ui.screens import if_possible, set_buttons, tapped_message
from bot.ui.translator import Translator
from winnow.db.accounts.readers import Reader
from winnow.db.database import Database
from winnow.db.interactions import cards, events
from winnow.db.interactions.cards import Card
from winnow.domain.clock import Clock
from winnow.domain.events import Action


def digest_ratings_router() -> Router:
    router = Router()
    is_rating = F.action.in_({Action.LIKE, Action.DISLIKE, Action.UNRATE})
    router.callback_query.register(rate, RateInDigest.filter(is_rating), own_card)
    return router


async def rate(
    tap: CallbackQuery,
    callback_data: RateInDigest,
    card: Card,
    bot: Bot,
    reader: Reader,
    t: Translator,
    database: Database,
    clock: Clock,
) -> None:
    async with database.transaction() as tx:
        await record_answer(tx, reader, card, callback_data.action, clock())
        posts = await cards.of_digest(tx, reader.id, card.digest_id or 0)
        answers = {one.id: await events.last_answer(tx, reader.id, one.post_id) for one in posts}
    if (message_id := tapped_message(tap)) and posts:
        await if_possible(tap.answer())
        buttons = digest_buttons(posts, answers, t)
        await set_buttons(bot, reader.telegram_id, message_id, buttons)
    else:
        await if_possible(tap.answer(t("card-too-old")))
