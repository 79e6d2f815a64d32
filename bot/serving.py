"""Runs the bot against the Bot API."""

import asyncio
import logging

from aiogram import Bot
from aiogram.client.default import DefaultBotProperties
from aiogram.client.session.base import BaseSession
from aiogram.utils.deep_linking import create_start_link

from bot.channels.membership import watch_memberships
from bot.dispatcher import Services, build_dispatcher
from bot.menus import publish_menu
from bot.transport.faults import network_faults, refusals
from bot.transport.handling import Handling
from bot.transport.lanes import Lanes, open_lanes
from bot.transport.pacing import Pacing
from bot.transport.patience import through_outages
from bot.transport.postman import Postman
from bot.transport.receiving import Receiver
from bot.transport.response_models import keep_response_models
from domain.errors import WinnowError
from storage import readers
from storage.database import Lock
from storage.outbox import NoticeKind
from storage.readers import Reader
from storage.session import Session, in_session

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


class Serving:
    def __init__(self, bot: Bot, services: Services, receiver: Receiver) -> None:
        self.handling = Handling(bot, build_dispatcher(services), services.database, services.texts)
        self._bot = bot
        self._services = services
        self.receiver = receiver
        self._lanes: Lanes | None = None
        self._is_announced = False
        bot.session.middleware(Pacing(self._report_hold))

    async def run(self) -> None:
        """Runs until cancelled, or until only the operator can help."""
        await in_session(self._services.database, self._serve)

    async def check(self) -> None:
        """Raises unless updates can come in. It costs nothing, so anybody may ask."""
        if not (self._lanes and self._lanes.can_store):
            raise WinnowError("Postgres is failing")
        if not self.receiver.reaches_telegram:
            raise WinnowError("Telegram is failing")

    async def _serve(self, session: Session) -> None:
        if not await session.try_lock(Lock.BOT, shared=not self.receiver.is_exclusive):
            raise WinnowError(_NOT_ALONE)
        update_types = self.handling.dispatcher.resolve_used_update_types()
        async with (
            open_lanes(session, self.handling.handle, self._services.clock) as self._lanes,
            asyncio.TaskGroup() as tasks,
        ):
            tasks.create_task(self._drain_outbox(session))
            tasks.create_task(self._announce())
            try:
                await self.receiver.run(self._lanes, update_types)
            finally:
                self._lanes = None

    async def _drain_outbox(self, session: Session) -> None:
        """In one process only, which keeps a broadcast to its pace."""
        while not await session.try_lock(Lock.OUTBOX):  # noqa: ASYNC110
            await asyncio.sleep(TAKEOVER_SECONDS)
        services = self._services
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(watch_memberships(self._bot, services.database))
            await Postman(self._bot, services.database, services.texts, services.clock).run()

    async def _announce(self) -> None:
        if self._is_announced:
            return
        bot, texts = self._bot, self._services.texts
        owner_token, admins = await through_outages(self._find_admins)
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

    async def _find_admins(self) -> tuple[str | None, list[Reader]]:
        """A token for the first one, if there are none."""
        access = self._services.access
        async with self._services.database.transaction() as tx:
            return await access.renew_owner_token(tx), await readers.admins(tx, access.admin_ids)

    async def _report_hold(self, chat_id: int, seconds: int) -> None:
        log.warning("Telegram has put a chat on hold for %d seconds", seconds)
        async with self._services.database.transaction() as tx:
            await self._services.access.tell_admins(
                tx, NoticeKind.CHAT_PAUSED, chat_id=chat_id, seconds=seconds
            )
