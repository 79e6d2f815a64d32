from aiogram import Router
from aiogram.types import Message

from bot.ui.message_text import text_of
from jobs.scheduler import Job, Scheduler
from winnow.services.channels import ChannelMessage, ChannelService

_CHANNEL_ID_PREFIX = "-100"


def register(router: Router) -> None:
    router.channel_post.register(store_post)
    router.edited_channel_post.register(store_post)


async def store_post(message: Message, channels: ChannelService, schedule: Scheduler) -> None:
    chat = message.chat
    name = chat.username or f"c/{str(chat.id).removeprefix(_CHANNEL_ID_PREFIX)}"
    post = ChannelMessage(
        message.message_id, message.media_group_id, text_of(message), message.date
    )
    if await channels.store(chat.id, chat.title, f"https://t.me/{name}", post):
        schedule.wake(Job.EMBED)
