"""Runs the bot against the Bot API."""

import asyncio
import logging

from aiogram import Bot
from aiogram.client.default import DefaultBotProperties
from aiogram.client.session.base import BaseSession
from aiogram.utils.deep_linking import create_start_link

from bot.dispatcher import Services, build_dispatcher
from bot.menus import publish_menu
from bot.transport.lanes import Lanes
from bot.transport.pacing import Pacing
from bot.transport.polling import poll
from bot.transport.postman import Postman
from storage import readers
from storage.outbox import NoticeKind

log = logging.getLogger(__name__)


def new_bot(token: str, session: BaseSession) -> Bot:
    # Only cards ask for a preview: Telegram would otherwise fetch any private address we quote.
    return Bot(token, session, DefaultBotProperties(link_preview_is_disabled=True))


async def serve(bot: Bot, services: Services) -> None:
    """Runs until cancelled, or until Telegram refuses the token."""
    database, access, texts = services.database, services.access, services.texts

    async def report_hold(chat_id: int, seconds: int) -> None:
        log.warning("Telegram has put a chat on hold for %d seconds", seconds)
        async with database.transaction() as tx:
            await access.tell_admins(tx, NoticeKind.CHAT_PAUSED, chat_id=chat_id, seconds=seconds)

    bot.session.middleware(Pacing(report_hold))
    async with database.transaction() as tx:
        owner_token = await access.renew_owner_token(tx)
        admins = await readers.admins(tx, access.admin_ids)
    await publish_menu(bot, texts)
    for admin in admins:
        await publish_menu(bot, texts, admin.telegram_id)
    if owner_token:
        link = await create_start_link(bot, owner_token)
        log.warning("This bot has no admin. Open this one-time link to become its owner: %s", link)

    dispatcher = build_dispatcher(services)
    update_types = dispatcher.resolve_used_update_types()
    async with asyncio.TaskGroup() as tasks:
        lanes = Lanes(bot, dispatcher, database, texts, tasks)
        tasks.create_task(poll(bot, database, lanes, update_types, services.clock))
        tasks.create_task(Postman(bot, database, texts, services.clock).run())
        log.info("@%s is running", (await bot.me()).username)
