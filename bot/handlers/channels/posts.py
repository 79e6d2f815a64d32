from aiogram import Router
from aiogram.types import Chat, Message

from bot.ui.message_text import text_of
from jobs.scheduler import Job, Scheduler
from winnow.db.content import channels, posts, sources
from winnow.db.database import Database
from winnow.domain.clock import Clock
from winnow.ingest.parse.channel import channel_entry
from winnow.ingest.parse.text import clean_text

_CHANNEL_ID_PREFIX = "-100"


def posts_router() -> Router:
    router = Router()
    router.channel_post.register(store_post)
    router.edited_channel_post.register(store_post)
    return router


async def store_post(
    message: Message, database: Database, schedule: Scheduler, clock: Clock
) -> None:
    text = clean_text(text_of(message))
    async with database.transaction() as tx:
        channel = await channels.in_chat(tx, message.chat.id)
        if channel is None or not channel.is_approved:
            return
        # The owner agreed to new posts, and editing an older one does not make it new.
        if await channels.predates_consent(tx, channel.source_id, message.date):
            return
        if message.chat.title:
            await sources.set_title(tx, channel.source_id, clean_text(message.chat.title))
        parts = [(message.message_id, text)]
        if album := message.media_group_id:
            parts = await channels.add_to_album(
                tx, channel.source_id, album, message.message_id, text, clock()
            )
        first_message_id = parts[0][0]
        key = f"album {album}" if album else f"message {first_message_id}"
        entry = channel_entry(
            key=key,
            texts=[part for _, part in parts],
            url=_link(message.chat, first_message_id),
            published_at=message.date,
        )
        if entry is None:
            await posts.withdraw(tx, channel.source_id, key)  # If an edit has taken its text away.
        else:
            await posts.store(tx, channel.source_id, [entry], clock())
    schedule.wake(Job.EMBED)


def _link(chat: Chat, message_id: int) -> str:
    name = chat.username or f"c/{str(chat.id).removeprefix(_CHANNEL_ID_PREFIX)}"
    return f"https://t.me/{name}/{message_id}"
