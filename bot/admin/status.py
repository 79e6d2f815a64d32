"""/status and its chart."""

import asyncio
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import numpy as np
from aiogram import Bot, Router
from aiogram.filters import Command
from aiogram.types import CallbackQuery, Message

from bot.admin.buttons import ShowChart, ShowReports
from bot.buttons import ShowSources
from bot.cards import age
from bot.delivery import Delivery
from bot.layout import NAME_UNITS, button, keyboard, trim
from bot.screens import Screen, if_possible
from bot.texts import Say
from domain.clock import Clock
from domain.errors import WinnowError
from jobs.schedule import Job
from jobs.watch import free_bytes
from recommender.interface import Recommender
from storage import activity, job_runs, reports, totals
from storage.database import Database
from storage.job_runs import Ending, LatestRun

CHART_DAYS, RETENTION_WEEKS = 30, 8
RANKING_SECONDS = 5
"""The recommender itself would wait minutes for its models, and the admin's chat with it."""


def status_router() -> Router:
    router = Router()
    router.message.register(status, Command("status", ignore_case=True))
    router.callback_query.register(chart, ShowChart.filter())
    return router


async def status(
    message: Message,
    bot: Bot,
    say: Say,
    database: Database,
    delivery: Delivery,
    data_dir: Path,
    clock: Clock,
) -> None:
    ranking = await _ranking(delivery.recommender, say)
    async with database.snapshot() as tx:
        figures, latest = await totals.read(tx, clock()), await job_runs.latest(tx)
        waiting = sum(one.review is None for one in await reports.listing(tx))
    # It takes its turn even when nobody has asked, and then evaluates nothing.
    runs = [run for run in latest.values() if (run.job, run.outcome) != (Job.EVALUATE, Ending.DONE)]
    latency = say("status-no-latency")
    if times := delivery.seconds_taken:
        median, p95 = (round(1000 * one) for one in np.quantile(times, [0.5, 0.95]))
        latency = say("status-latency", median=median, slow=p95, count=len(times))
    megabytes, free = round(figures.database_bytes / 2**20), round(free_bytes(data_dir) / 2**30, 1)
    paragraphs = [
        say("status", **asdict(figures), megabytes=megabytes, free=free),
        f"{ranking}\n{latency}",
        "\n".join([say("status-jobs"), *(_job_line(run, say, clock()) for run in runs)]),
    ]
    buttons = keyboard(
        [button(say("button-chart"), ShowChart())],
        [button(say("button-failing"), ShowSources())] if figures.failing_shared else [],
        [button(say("button-reports", count=waiting), ShowReports(page=0))] if waiting else [],
    )
    await Screen("\n\n".join(paragraphs), buttons).send(bot, message.chat.id)


async def chart(tap: CallbackQuery, bot: Bot, say: Say, database: Database, clock: Clock) -> None:
    await if_possible(tap.answer())
    async with database.snapshot() as tx:
        days = await activity.daily(tx, clock(), CHART_DAYS)
        retention = await activity.retention(tx, clock(), RETENTION_WEEKS)

    def draw() -> bytes:
        from bot.charts import audience_chart

        return audience_chart(days, CHART_DAYS, retention, say)

    await Screen(say("chart-caption"), picture=await asyncio.to_thread(draw)).send(
        bot, tap.from_user.id
    )


async def _ranking(recommender: Recommender, say: Say) -> str:
    try:
        health = await asyncio.wait_for(recommender.health(), RANKING_SECONDS)
    except TimeoutError:
        return say("status-ranking-silent")
    except WinnowError as error:
        return say("alert-worker", detail=str(error))
    ranker = (
        say("ranker-model", id=str(health.model_id)) if health.model_id else say("ranker-untrained")
    )
    text = say(
        "status-worker",
        ranker=ranker,
        encoder=trim(health.encoder.rpartition("/")[2], NAME_UNITS),
        device=health.device,
        live=health.live_posts,
        backlog=health.backlog,
    )
    return (
        f"{text}\n{say('status-reembedding', count=health.reembedding)}"
        if health.reembedding
        else text
    )


def _job_line(run: LatestRun, say: Say, now: datetime) -> str:
    facts = {"job": say(f"job-{run.job}"), "age": age(now - run.started_at, say)}
    if run.failures_in_a_row:
        error = trim(run.error or "", 2 * NAME_UNITS)
        return say("job-line-failed", **facts, count=run.failures_in_a_row, error=error)
    return say(f"job-line-{run.outcome or 'running'}", **facts)
