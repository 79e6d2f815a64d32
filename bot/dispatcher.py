"""The routers in order, and what their handlers may ask for."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aiogram import Dispatcher, F, Router
from aiogram.filters import MagicData
from aiogram.types import Message, TelegramObject

from bot.delivery import Delivery
from bot.handlers.account.privacy import privacy_router
from bot.handlers.account.start import start_router
from bot.handlers.account.stats import stats_router
from bot.handlers.admin.broadcast import broadcast_router
from bot.handlers.admin.experiments import experiments_router
from bot.handlers.admin.models import models_router
from bot.handlers.admin.readers import readers_router
from bot.handlers.admin.reports import reports_router
from bot.handlers.admin.status import status_router
from bot.handlers.channels.joining import joining_router
from bot.handlers.channels.posts import posts_router
from bot.handlers.errors import register_limit_refusal
from bot.handlers.feed.card_menu import card_menu_router
from bot.handlers.feed.examples import examples_router
from bot.handlers.feed.feed import feed_router
from bot.handlers.groups import groups_router
from bot.handlers.interests.phrase_buttons import phrase_buttons_router
from bot.handlers.interests.typed_interests import typed_interests_router
from bot.handlers.mutes.hidden_posts import hidden_posts_router
from bot.handlers.mutes.mute_command import mute_command_router
from bot.handlers.plain_messages import plain_messages_router
from bot.handlers.search.search import search_router
from bot.handlers.settings.languages import languages_router
from bot.handlers.settings.notifications import notifications_router
from bot.handlers.settings.settings import settings_router
from bot.handlers.sources.adding_sources import adding_sources_router
from bot.handlers.sources.named_sources import named_sources_router
from bot.handlers.sources.packs import packs_router
from bot.handlers.sources.source_list import source_list_router
from bot.handlers.sources.source_screen import source_screen_router
from bot.middleware.access import Handler, identify
from bot.middleware.throttling import Throttling
from bot.ui.translator import Translations
from jobs.collect import FeedPoller
from jobs.scheduler import Scheduler
from recommender.interface import Recommender
from winnow.db.database import Database
from winnow.domain.clock import Clock
from winnow.ingest.starter_packs import StarterPack
from winnow.services.accounts import AccountService
from winnow.services.admin.broadcasts import BroadcastService
from winnow.services.admin.models import ModelService
from winnow.services.admin.moderation import ModerationService
from winnow.services.channels import ChannelService
from winnow.services.conversation import ConversationService
from winnow.services.feedback import FeedbackService
from winnow.services.preferences import PreferenceService
from winnow.services.search import SearchService
from winnow.services.statistics import StatisticsService
from winnow.services.subscriptions import SubscriptionService


@dataclass(frozen=True)
class Services:
    """Each field but `database` and `poller` reaches a handler as the argument of the same name."""

    database: Database
    poller: FeedPoller
    recommender: Recommender
    schedule: Scheduler
    texts: Translations
    packs: list[StarterPack]
    data_dir: Path
    clock: Clock
    accounts: AccountService
    conversation: ConversationService
    preferences: PreferenceService
    feedback: FeedbackService
    search: SearchService
    subscriptions: SubscriptionService
    channels: ChannelService
    statistics: StatisticsService
    moderation: ModerationService
    broadcasts: BroadcastService
    models: ModelService


def build_dispatcher(services: Services) -> Dispatcher:
    """Feed it updates with `inbox_id`, a number that is the same when an update is replayed."""
    admin = Router()
    admin.message.filter(MagicData(F.is_admin))
    admin.callback_query.filter(MagicData(F.is_admin))
    admin.include_routers(
        status_router(),
        readers_router(),
        reports_router(),
        broadcast_router(),
        models_router(),
        experiments_router(),
    )

    reader = Router()
    reader.message.outer_middleware(_drop_pending_question)
    reader.callback_query.outer_middleware(_drop_pending_question)
    reader.include_routers(
        admin,
        feed_router(),
        card_menu_router(),
        examples_router(),  # Before those that take any text for the answer to their question.
        search_router(),
        stats_router(),
        settings_router(),
        notifications_router(),
        hidden_posts_router(),
        languages_router(),
        mute_command_router(),
        named_sources_router(),
        typed_interests_router(),
        phrase_buttons_router(),
        source_list_router(),
        source_screen_router(),
        packs_router(),
        adding_sources_router(),
        plain_messages_router(),
    )

    delivery = Delivery(services.database, services.recommender, services.clock)
    dispatcher = Dispatcher(disable_fsm=True, delivery=delivery, **vars(services))
    del dispatcher["database"], dispatcher["poller"]
    dispatcher.update.outer_middleware(identify)
    dispatcher.update.outer_middleware(Throttling())
    register_limit_refusal(dispatcher)
    dispatcher.include_routers(
        posts_router(), joining_router(), groups_router(), privacy_router(), start_router(), reader
    )
    return dispatcher


async def _drop_pending_question(
    handler: Handler, event: TelegramObject, data: dict[str, Any]
) -> Any:
    """A question lapses once the reader does something else."""
    is_reply = isinstance(event, Message) and not (event.text or "").startswith("/")
    if data["reader"].awaiting and not is_reply:
        await data["ctx"].expect(None)
    return await handler(event, data)
