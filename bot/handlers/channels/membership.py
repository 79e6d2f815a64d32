"""Telegram keeps the news of a bot's removal for only a day, so a bot that was down has to ask."""

import asyncio
import logging
from contextlib import suppress
from functools import partial

from aiogram import Bot
from aiogram.exceptions import AiogramError, TelegramBadRequest, TelegramForbiddenError

from bot.handlers.channels.joining import GONE
from bot.transport.retry import retry_on_db_outage
from winnow.services.channels import ChannelService

log = logging.getLogger(__name__)

CHECK_SECONDS = 3600
_NOT_A_MEMBER = ("chat not found", "member list is inaccessible", "channel_private")


async def watch_memberships(bot: Bot, channels: ChannelService) -> None:
    while True:
        await retry_on_db_outage(partial(_erase_left_channels, bot, channels))
        await asyncio.sleep(CHECK_SECONDS)


async def _erase_left_channels(bot: Bot, channels: ChannelService) -> None:
    for channel in await channels.connected():
        with suppress(AiogramError):  # Only Telegram's own word erases anything.
            if not await _is_member(bot, channel.chat_id):
                await channels.erase(channel.chat_id, channel.source_id)
                log.info("Erased source %d, a channel that has removed the bot", channel.source_id)


async def _is_member(bot: Bot, chat_id: int) -> bool:
    try:
        return (await bot.get_chat_member(chat_id, bot.id)).status not in GONE
    except TelegramForbiddenError:
        return False
    except TelegramBadRequest as error:
        return not any(words in error.message.lower() for words in _NOT_A_MEMBER)
