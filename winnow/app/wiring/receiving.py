"""Wires the bot to polling or to a webhook, and to its port."""

import re
from contextlib import nullcontext

from aiogram import Bot

from bot.app import BotApp
from bot.dispatcher import Services
from bot.transport.polling import Polling
from bot.transport.receiving import Receiver
from bot.transport.webhook import Webhook
from winnow.app.listen_address import Address
from winnow.app.settings import Settings
from winnow.app.wiring.endpoints import bot_endpoints
from winnow.app.wiring.http import serving
from winnow.domain.errors import WinnowError

WEBHOOK_LISTEN = Address("127.0.0.1", 8080)
_SECRET = re.compile("[A-Za-z0-9_-]{16,256}")
_NO_SECRET = """\
WINNOW_WEBHOOK_URL needs WINNOW_WEBHOOK_SECRET, the same for every process: 16 to 256 Latin letters,
digits, _ or -. This makes one: openssl rand -hex 24"""


def webhook_of(settings: Settings) -> tuple[str, str] | None:
    """Its address and its secret."""
    if settings.webhook_url is None:
        return None
    secret = settings.webhook_secret.get_secret_value().strip() if settings.webhook_secret else ""
    if not _SECRET.fullmatch(secret):
        raise WinnowError(_NO_SECRET)
    return str(settings.webhook_url), secret


async def serve(settings: Settings, bot: Bot, services: Services) -> None:
    receiver: Receiver = Polling(bot, services.database)
    address = settings.listen
    if webhook := webhook_of(settings):
        receiver, address = Webhook(bot, services.database, *webhook), address or WEBHOOK_LISTEN
    chats = BotApp(bot, services, receiver)
    async with serving(bot_endpoints(chats, services), address) if address else nullcontext():
        await chats.run()
