"""/status and its chart."""

import asyncio
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import numpy as np
from aiogram import Router
from aiogram.filters import Command
from aiogram.types import CallbackQuery, Message

from bot.context import ReaderContext
from bot.delivery import Delivery
from bot.handlers.admin.callback_data import ShowChart, ShowReports
from bot.ui.callback_data import ShowSources
from bot.ui.cards import age
from bot.ui.layout import NAME_UNITS, button, keyboard, trim
from bot.ui.models import ranker_name
from bot.ui.screens import Screen
from bot.ui.translator import Translator
from jobs.alerts import free_bytes
from jobs.scheduler import Job
from recommender.interface import Recommender
from winnow.db.operations.job_runs import LatestRun, RunStatus
from winnow.domain.errors import WinnowError
from winnow.services.statistics import AUDIENCE_DAYS, StatisticsService

RANKING_SECONDS = 5
"""The recommender itself would wait minutes for its models, and the admin's chat with it."""


def register(router: Router) -> None:
    router.message.register(status, Command("status", ignore_case=True))
    router.callback_query.register(chart, ShowChart.filter())


async def status(
    _: Message,
    ctx: ReaderContext,
    statistics: StatisticsService,
    recommender: Recommender,
    delivery: Delivery,
    data_dir: Path,
) -> None:
    t = ctx.t
    ranking = await _ranking(recommender, t)
    figures, latest, waiting = await statistics.status()
    # It takes its turn even when nobody has asked, and then evaluates nothing.
    runs = [
        run for run in latest.values() if (run.job, run.outcome) != (Job.EVALUATE, RunStatus.DONE)
    ]
    latency = t("status-no-latency")
    if times := delivery.seconds_taken:
        median, p95 = (round(1000 * one) for one in np.quantile(times, [0.5, 0.95]))
        latency = t("status-latency", median=median, slow=p95, count=len(times))
    megabytes, free = round(figures.database_bytes / 2**20), round(free_bytes(data_dir) / 2**30, 1)
    paragraphs = [
        t("status", **asdict(figures), megabytes=megabytes, free=free),
        f"{ranking}\n{latency}",
        "\n".join([t("status-jobs"), *(_job_line(run, t, ctx.now) for run in runs)]),
    ]
    buttons = keyboard(
        [button(t("button-chart"), ShowChart())],
        [button(t("button-failing"), ShowSources())] if figures.failing_shared else [],
        [button(t("button-reports", count=waiting), ShowReports(page=0))] if waiting else [],
    )
    await ctx.send(Screen("\n\n".join(paragraphs), buttons))


async def chart(_: CallbackQuery, ctx: ReaderContext, statistics: StatisticsService) -> None:
    await ctx.answer_tap()
    days, retention = await statistics.audience()

    def draw() -> bytes:
        from bot.ui.charts import audience_chart

        return audience_chart(days, AUDIENCE_DAYS, retention, ctx.t)

    await ctx.send(Screen(ctx.t("chart-caption"), picture=await asyncio.to_thread(draw)))


async def _ranking(recommender: Recommender, t: Translator) -> str:
    try:
        health = await asyncio.wait_for(recommender.health(), RANKING_SECONDS)
    except TimeoutError:
        return t("status-ranking-silent")
    except WinnowError as error:
        return t("alert-worker", detail=str(error))
    text = t(
        "status-worker",
        ranker=ranker_name(health.model_id, t),
        encoder=trim(health.encoder.rpartition("/")[2], NAME_UNITS),
        device=health.device,
        live=health.live_posts,
        backlog=health.backlog,
    )
    if health.reembedding:
        text += f"\n{t('status-reembedding', count=health.reembedding)}"
    return text


def _job_line(run: LatestRun, t: Translator, now: datetime) -> str:
    params = {"job": t(f"job-{run.job}"), "age": age(now - run.started_at, t)}
    if run.failures_in_a_row:
        error = trim(run.error or "", 2 * NAME_UNITS)
        return t("job-line-failed", **params, count=run.failures_in_a_row, error=error)
    return t(f"job-line-{run.outcome or 'running'}", **params)
