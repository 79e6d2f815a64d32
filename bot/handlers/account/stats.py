"""/stats."""

import asyncio

from aiogram import Router
from aiogram.filters import Command
from aiogram.types import Message

from bot.context import ReaderContext
from bot.ui.screens import Screen
from winnow.db.interactions.analytics import RatingCounts
from winnow.services.statistics import SPARED_DAYS, StatisticsService


def register(router: Router) -> None:
    router.message.register(stats, Command("stats", ignore_case=True))


async def stats(message: Message, ctx: ReaderContext, statistics: StatisticsService) -> None:
    t = ctx.t
    by_interest, by_week, arrived, shown = await statistics.of_reader(ctx.reader.id)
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
    await ctx.send(Screen(f"{rated}\n{spared}", picture=await asyncio.to_thread(draw)))
