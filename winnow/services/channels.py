from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from winnow.db.accounts import readers
from winnow.db.accounts.readers import Reader
from winnow.db.content import channels, posts, sources
from winnow.db.content.channels import Channel
from winnow.db.operations.outbox import NoticeKind
from winnow.domain.sources import Visibility
from winnow.ingest.parse.channel import channel_entry
from winnow.ingest.parse.text import clean_text
from winnow.services.accounts import AccountService
from winnow.services.base import Service


class ChannelMessage(NamedTuple):
    """A new or edited message. Those of one album make one post."""

    id: int
    album: str | None
    text: str
    date: datetime


@dataclass(frozen=True)
class ChannelService(Service):
    """Telegram channels as sources: the owner's consent, an admin's approval, and their posts."""

    accounts: AccountService

    async def register(
        self, chat_id: int, title: str, owner_id: int
    ) -> tuple[Channel, Reader | None]:
        """Also returns the reader whose Telegram id is `owner_id`, if there is one."""
        async with self.database.transaction() as tx:
            known = await channels.in_chat(tx, chat_id)
            channel = known or await channels.create(tx, chat_id, clean_text(title), owner_id)
            return channel, await readers.find(tx, owner_id)

    async def consent(self, source_id: int, telegram_id: int, agreed: bool) -> Channel | None:
        """A refusal erases the channel. None unless it is the owner who answers."""
        async with self.database.transaction() as tx:
            channel = await channels.of_source(tx, source_id)
            if channel is None or channel.owner_telegram_id != telegram_id:
                return None
            if not agreed:
                await channels.erase(tx, source_id)
            elif not channel.is_agreed:
                await channels.record_consent(tx, source_id, self.clock())
                await self.accounts.notify_admins(
                    tx, NoticeKind.CHANNEL_REQUEST, source_id=source_id
                )
        return channel

    async def review(self, source_id: int, approved: bool) -> tuple[Channel, Reader | None] | None:
        """A refusal erases the channel. Returns it and its owner, or None if it awaits no review,
        as when another admin has decided already."""
        async with self.database.transaction() as tx:
            channel = await channels.of_source(tx, source_id)
            if channel is None or not channel.is_agreed or channel.is_approved:
                return None
            if approved:
                await sources.set_audience(tx, source_id, Visibility.EVERYONE)
            else:
                await channels.erase(tx, source_id)
            return channel, await readers.find(tx, channel.owner_telegram_id)

    async def connected(self) -> list[Channel]:
        async with self.database.transaction() as tx:
            return await channels.everything(tx)

    async def erase(self, chat_id: int, only_source_id: int | None = None) -> None:
        """With `only_source_id`, a channel that has since added the bot anew is kept."""
        async with self.database.transaction() as tx:
            channel = await channels.in_chat(tx, chat_id)
            if channel and only_source_id in (None, channel.source_id):
                await channels.erase(tx, channel.source_id)

    async def store(
        self, chat_id: int, title: str | None, url: str, message: ChannelMessage
    ) -> bool:
        """`title` and `url` are the channel's. False if the message may not be read."""
        album, text, now = message.album, clean_text(message.text), self.clock()
        async with self.database.transaction() as tx:
            channel = await channels.in_chat(tx, chat_id)
            if channel is None or not channel.is_approved:
                return False
            source_id, parts = channel.source_id, [(message.id, text)]
            # The owner agreed to new posts, and editing an older one does not make it new.
            if await channels.predates_consent(tx, source_id, message.date):
                return False
            if title:
                await sources.set_title(tx, source_id, clean_text(title))
            if album:
                parts = await channels.add_to_album(tx, source_id, album, message.id, text, now)
            first_id, texts = parts[0][0], [part for _, part in parts]
            key = f"album {album}" if album else f"message {first_id}"
            if entry := channel_entry(key, texts, f"{url}/{first_id}", message.date):
                await posts.store(tx, source_id, [entry], now)
            else:  # If an edit has taken its text away.
                await posts.withdraw(tx, source_id, key)
        return True
