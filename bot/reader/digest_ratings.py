from aiogram import Bot, F, Router
from aiogram.types import CallbackQuery

from bot.buttons import RateInDigest
from bot.digests import digest_buttons
from bot.reader.answers import record_answer
from bot.reader.card_menu import own_card
from bot.screens import if_possible, set_buttons, tapped_message
from bot.texts import Say
from domain.clock import Clock
from domain.events import Action
from storage import cards, events
from storage.cards import Card
from storage.database import Database
from storage.readers import Reader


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
    say: Say,
    database: Database,
    clock: Clock,
) -> None:
    async with database.transaction() as tx:
        await record_answer(tx, reader, card, callback_data.action, clock())
        posts = await cards.of_digest(tx, reader.id, card.digest_id or 0)
        answers = {one.id: await events.last_answer(tx, reader.id, one.post_id) for one in posts}
    if (message_id := tapped_message(tap)) and posts:
        await if_possible(tap.answer())
        buttons = digest_buttons(posts, answers, say)
        await set_buttons(bot, reader.telegram_id, message_id, buttons)
    else:
        await if_possible(tap.answer(say("card-too-old")))
