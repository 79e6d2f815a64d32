"""Runs the bot against the Bot API."""

import asyncio
import logging

from aiogram import Bot
from aiogram.client.default import DefaultBotProperties
from aiogram.client.session.base import BaseSession
from aiogram.utils.deep_linking import create_start_link

from bot.dispatcher import Services, build_dispatcher
from bot.handlers.channels.membership import watch_memberships
from bot.transport.chat_queues import ChatQueues, open_chat_queues
from bot.transport.errors import network_faults, refusals
from bot.transport.outbox_sender import OutboxSender
from bot.transport.rate_limit import RateLimiter
from bot.transport.receiving import Receiver
from bot.transport.response_models import keep_response_models
from bot.transport.retry import retry_on_db_outage
from bot.transport.update_processor import UpdateProcessor
from bot.ui.menus import publish_menu
from winnow.db.database import Lock
from winnow.db.lock_session import LockSession, in_session
from winnow.db.operations.outbox import NoticeKind
from winnow.domain.errors import WinnowError

log = logging.getLogger(__name__)

TAKEOVER_SECONDS = 2
_NOT_ALONE = (
    "Another Winnow is already running on this database. Several can run together only if every "
    "one has WINNOW_WEBHOOK_URL; to go back to polling, stop them all first."
)


def new_bot(token: str, session: BaseSession) -> Bot:
    session.middleware(refusals)
    session.middleware(network_faults)
    session.middleware(keep_response_models)
    # Only cards ask for a preview: Telegram would otherwise fetch any private address we quote.
    return Bot(token, session, DefaultBotProperties(link_preview_is_disabled=True))


class BotApp:
    """Receives updates, handles them and sends the outbox, for as long as the process runs."""

    def __init__(self, bot: Bot, services: Services, receiver: Receiver) -> None:
        self.handling = UpdateProcessor(
            bot, build_dispatcher(services), services.database, services.texts
        )
        self._bot = bot
        self._services = services
        self.receiver = receiver
        self._queues: ChatQueues | None = None
        self._is_announced = False
        bot.session.middleware(RateLimiter(self._report_hold))

    async def run(self) -> None:
        """Runs until cancelled, or until only the operator can help."""
        await in_session(self._services.database, self._serve)

    async def check(self) -> None:
        """Raises unless updates can come in. It costs nothing, so anybody may ask."""
        if not (self._queues and self._queues.can_store):
            raise WinnowError("Postgres is failing")
        if not self.receiver.reaches_telegram:
            raise WinnowError("Telegram is failing")

    async def _serve(self, session: LockSession) -> None:
        if not await session.try_lock(Lock.BOT, shared=not self.receiver.is_exclusive):
            raise WinnowError(_NOT_ALONE)
        update_types = self.handling.dispatcher.resolve_used_update_types()
        async with (
            open_chat_queues(session, self.handling.handle, self._services.clock) as self._queues,
            asyncio.TaskGroup() as tasks,
        ):
            tasks.create_task(self._drain_outbox(session))
            tasks.create_task(self._announce())
            try:
                await self.receiver.run(self._queues, update_types)
            finally:
                self._queues = None

    async def _drain_outbox(self, session: LockSession) -> None:
        """In one process only, which keeps a broadcast to its pace."""
        while not await session.try_lock(Lock.OUTBOX):  # noqa: ASYNC110
            await asyncio.sleep(TAKEOVER_SECONDS)
        services = self._services
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(watch_memberships(self._bot, services.channels))
            await OutboxSender(self._bot, services.database, services.texts, services.clock).run()

    async def _announce(self) -> None:
        if self._is_announced:
            return
        bot, texts = self._bot, self._services.texts
        admins, owner_token = await retry_on_db_outage(
            self._services.accounts.admins_or_owner_token
        )
        await publish_menu(bot, texts)
        for admin in admins:
            await publish_menu(bot, texts, admin.telegram_id)
        if owner_token:
            link = await create_start_link(bot, owner_token)
            log.warning(
                "This bot has no admin. Open this one-time link to become its owner: %s", link
            )
        log.info("@%s is running", (await bot.me()).username)
        self._is_announced = True

    async def _report_hold(self, chat_id: int, seconds: int) -> None:
        log.warning("Telegram has put a chat on hold for %d seconds", seconds)
        async with self._services.database.transaction() as tx:
            await self._services.accounts.notify_admins(
                tx, NoticeKind.CHAT_PAUSED, chat_id=chat_id, seconds=seconds
            )
