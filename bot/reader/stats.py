"""/stats."""

import asyncio
from datetime import timedelta

from aiogram import Bot, Router
from aiogram.filters import Command
from aiogram.types import Message

from bot.screens import Screen
from bot.texts import Say
from domain.clock import Clock
from storage import activity
from storage.activity import Ratings
from storage.database import Database
from storage.readers import Reader

WEEKS = 12
SPARED_DAYS = 30


def stats_router() -> Router:
    router = Router()
    router.message.register(stats, Command("stats", ignore_case=True))
    return router


async def stats(
    message: Message, bot: Bot, reader: Reader, say: Say, database: Database, clock: Clock
) -> None:
    now = clock()
    async with database.snapshot() as tx:
        found = await activity.by_interest(tx, reader.id)
        by_week = await activity.by_week(tx, reader.id, now, WEEKS)
        arrived, shown = await activity.spared(tx, reader.id, now - timedelta(SPARED_DAYS))
    by_interest = {name: ratings for name, ratings in found.items() if any(ratings)}
    total = Ratings(*map(sum, zip(*by_interest.values(), strict=True)))
    spared = say(
        "stats-spared", days=SPARED_DAYS, arrived=arrived, shown=shown, spared=arrived - shown
    )
    if total.like_rate is None:
        await message.answer(f"{say('stats-no-ratings')}\n{spared}")
        return

    def draw() -> bytes:
        from bot.charts import reader_chart

        return reader_chart(by_interest, by_week, say)

    rated = say("stats-ratings", count=sum(total), percent=round(100 * total.like_rate))
    await Screen(f"{rated}\n{spared}", picture=await asyncio.to_thread(draw)).send(
        bot, message.chat.id
    )
