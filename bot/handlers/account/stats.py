"""/stats."""

import asyncio
from datetime import timedelta

from aiogram import Bot, Router
from aiogram.filters import Command
from aiogram.types import Message

from bot.ui.screens import Screen
from bot.ui.translator import Translator
from winnow.db.accounts.readers import Reader
from winnow.db.database import Database
from winnow.db.interactions import analytics
from winnow.db.interactions.analytics import RatingCounts
from winnow.domain.clock import Clock

WEEKS = 12
SPARED_DAYS = 30


def stats_router() -> Router:
    router = Router()
    router.message.register(stats, Command("stats", ignore_case=True))
    return router


async def stats(
    message: Message, bot: Bot, reader: Reader, t: Translator, database: Database, clock: Clock
) -> None:
    now = clock()
    async with database.snapshot() as tx:
        found = await analytics.by_interest(tx, reader.id)
        by_week = await analytics.by_week(tx, reader.id, now, WEEKS)
        arrived, shown = await analytics.spared(tx, reader.id, now - timedelta(SPARED_DAYS))
    by_interest = {name: ratings for name, ratings in found.items() if any(ratings)}
    total = RatingCounts(*map(sum, zip(*by_interest.values(), strict=True)))
    spared = t(
        "stats-spared", days=SPARED_DAYS, arrived=arrived, shown=shown, spared=arrived - shown
    )
    if total.like_rate is None:
        await message.answer(f"{t('stats-no-ratings')}\n{spared}")
        return

    def draw() -> bytes:
        from bot.ui.charts import reader_chart

        return reader_chart(by_interest, by_week, t)

    rated = t("stats-ratings", count=sum(total), percent=round(100 * total.like_rate))
    await Screen(f"{rated}\n{spared}", picture=await asyncio.to_thread(draw)).send(
        bot, message.chat.id
    )
