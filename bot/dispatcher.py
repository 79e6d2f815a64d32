"""The handlers in order, and what they may ask for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from aiogram import Dispatcher, F, Router
from aiogram.filters import MagicData
from aiogram.types import Message, TelegramObject

from bot.delivery import Delivery
from bot.handlers import groups, plain_messages
from bot.handlers.account import privacy, start, stats
from bot.handlers.admin import broadcast, experiments, models, readers, reports, status
from bot.handlers.channels import joining, posts
from bot.handlers.errors import register_limit_refusal
from bot.handlers.feed import card_menu, examples, feed
from bot.handlers.interests import phrase_buttons, typed_interests
from bot.handlers.mutes import hidden_posts, mute_command
from bot.handlers.search import search
from bot.handlers.settings import languages, notifications, settings
from bot.handlers.sources import adding_sources, named_sources, packs, source_list, source_screen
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


class Feature(Protocol):
    """A module of handlers."""

    def register(self, router: Router) -> None: ...


# An update goes to the first handler that accepts it, in the order of these three lists.
OPEN_FEATURES: list[Feature] = [posts, joining, groups, privacy, start]
"""These see updates from strangers and banned readers too."""
ADMIN_FEATURES: list[Feature] = [status, readers, reports, broadcast, models, experiments]
READER_FEATURES: list[Feature] = [
    *(feed, card_menu, examples),  # Before those that take any text as the answer to a question.
    *(search, stats, settings, notifications, hidden_posts, languages, mute_command),
    *(named_sources, typed_interests, phrase_buttons, source_list, source_screen, packs),
    *(adding_sources, plain_messages),  # Last: it takes whatever is left.
]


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
    _include(admin, ADMIN_FEATURES)

    reader = Router()
    reader.message.outer_middleware(_drop_pending_question)
    reader.callback_query.outer_middleware(_drop_pending_question)
    reader.include_router(admin)
    _include(reader, READER_FEATURES)

    delivery = Delivery(services.database, services.recommender, services.clock)
    dispatcher = Dispatcher(disable_fsm=True, delivery=delivery, **vars(services))
    del dispatcher["database"], dispatcher["poller"]
    dispatcher.update.outer_middleware(identify)
    dispatcher.update.outer_middleware(Throttling())
    register_limit_refusal(dispatcher)
    _include(dispatcher, OPEN_FEATURES)
    dispatcher.include_router(reader)
    return dispatcher


def _include(parent: Router, features: Sequence[Feature]) -> None:
    for feature in features:
        feature.register(parent.include_router(Router()))


async def _drop_pending_question(
    handler: Handler, event: TelegramObject, data: dict[str, Any]
) -> Any:
    """A question lapses once the reader does something else."""
    is_reply = isinstance(event, Message) and not (event.text or "").startswith("/")
    if data["reader"].awaiting and not is_reply:
        await data["ctx"].expect(None)
    return await handler(event, data)
