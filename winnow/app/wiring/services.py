"""Wires the bot to its jobs."""

from datetime import timedelta
from functools import partial
from random import Random

from bot.dispatcher import Services
from bot.ui.translator import load_texts
from jobs.alerts import AlertJob
from jobs.collect import FeedPoller
from jobs.digest import DigestJob
from jobs.embed import embed_backlog
from jobs.prune import prune
from jobs.scheduler import Job, Scheduler
from recommender.interface import Recommender
from winnow.app.backups import delete_expired
from winnow.app.settings import Settings
from winnow.app.wiring.model_jobs import add_model_jobs
from winnow.db.accounts.revocations import RevocationLog
from winnow.db.database import Database
from winnow.domain.clock import system_clock
from winnow.ingest.http.fetch import Fetcher
from winnow.ingest.starter_packs import starter_packs
from winnow.services.accounts import AccountService
from winnow.services.admin.broadcasts import BroadcastService
from winnow.services.admin.models import ModelService
from winnow.services.admin.moderation import ModerationService
from winnow.services.channels import ChannelService
from winnow.services.conversation import ConversationService
from winnow.services.feedback import FeedbackService
from winnow.services.polling import FeedStore
from winnow.services.preferences import PreferenceService
from winnow.services.search import SearchService
from winnow.services.statistics import StatisticsService
from winnow.services.subscriptions import SubscriptionService


def build_services(
    settings: Settings, database: Database, recommender: Recommender, fetcher: Fetcher
) -> Services:
    schedule = Scheduler(database, system_clock)
    poll_interval = timedelta(minutes=settings.poll_minutes)
    store = FeedStore(poll_interval, system_clock, Random(), partial(schedule.wake, Job.EMBED))
    poller = FeedPoller(database, fetcher, store, system_clock)
    keep_for = timedelta(days=settings.keep_days)

    async def prune_all() -> None:
        await prune(database, system_clock(), keep_for, settings.live_posts)
        delete_expired(settings.data_dir, system_clock())

    schedule.add(Job.COLLECT, poller.run, min(poll_interval, timedelta(seconds=20)), overlap=10)
    schedule.add(Job.EMBED, partial(embed_backlog, recommender), timedelta(seconds=30), overlap=2)
    schedule.add(Job.PRUNE, prune_all, timedelta(hours=6))
    schedule.add(Job.REINDEX, recommender.reload, timedelta(hours=6))
    digests = DigestJob(database, recommender, system_clock)
    schedule.add(Job.DIGEST, digests.run, timedelta(seconds=30))
    alerts = AlertJob(database, recommender, settings.admin_ids, settings.data_dir, system_clock)
    schedule.add(Job.WATCH, alerts.run, timedelta(minutes=5), overlap=2)
    if settings.worker_url is None:
        add_model_jobs(schedule, settings, database, recommender)

    common = database, recommender, system_clock
    revocations = RevocationLog(settings.data_dir)
    accounts = AccountService(*common, settings.admin_ids, settings.access == "open", revocations)
    return Services(
        database,
        poller,
        recommender,
        schedule,
        load_texts(),
        starter_packs(),
        settings.data_dir,
        system_clock,
        accounts,
        ConversationService(*common),
        PreferenceService(*common),
        FeedbackService(*common),
        SearchService(*common),
        SubscriptionService(database, fetcher, store, system_clock),
        ChannelService(*common, accounts),
        StatisticsService(*common),
        ModerationService(*common, accounts),
        BroadcastService(*common),
        ModelService(*common, settings.encoder),
    )
