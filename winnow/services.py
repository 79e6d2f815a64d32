"""Wires the bot to its jobs."""

from datetime import timedelta
from functools import partial
from random import Random

from bot.access import Access
from bot.dispatcher import Services
from bot.texts import load_texts
from domain.clock import system_clock
from jobs.collect import Collector
from jobs.digest import Digests
from jobs.embed import embed_backlog
from jobs.prune import prune
from jobs.schedule import Job, Schedule
from jobs.watch import Watch
from recommender.interface import Recommender
from sources.fetch import Fetcher
from sources.starter_packs import starter_packs
from storage.database import Database
from storage.revocations import RevocationLog
from winnow.backups import delete_expired
from winnow.model_jobs import add_model_jobs
from winnow.settings import Settings


def build_services(
    settings: Settings, database: Database, recommender: Recommender, fetcher: Fetcher
) -> Services:
    schedule = Schedule(database, system_clock)
    poll_interval = timedelta(minutes=settings.poll_minutes)
    collector = Collector(
        database, fetcher, poll_interval, system_clock, Random(), partial(schedule.wake, Job.EMBED)
    )
    keep_for = timedelta(days=settings.keep_days)

    async def prune_all() -> None:
        await prune(database, system_clock(), keep_for, settings.live_posts)
        delete_expired(settings.data_dir, system_clock())

    schedule.add(Job.COLLECT, collector.run, min(poll_interval, timedelta(seconds=20)), overlap=10)
    schedule.add(Job.EMBED, partial(embed_backlog, recommender), timedelta(seconds=30), overlap=2)
    schedule.add(Job.PRUNE, prune_all, timedelta(hours=6))
    schedule.add(Job.REINDEX, recommender.reload, timedelta(hours=6))
    schedule.add(
        Job.DIGEST, Digests(database, recommender, system_clock).run, timedelta(seconds=30)
    )
    watch = Watch(database, recommender, settings.admin_ids, settings.data_dir, system_clock)
    schedule.add(Job.WATCH, watch.run, timedelta(minutes=5), overlap=2)
    if settings.worker_url is None:
        add_model_jobs(schedule, settings, database, recommender)

    revocations = RevocationLog(settings.data_dir)
    access = Access(settings.admin_ids, settings.access == "open", system_clock, revocations)
    return Services(
        database,
        recommender,
        settings.encoder,
        collector,
        schedule,
        access,
        load_texts(),
        starter_packs(),
        settings.data_dir,
        system_clock,
    )
