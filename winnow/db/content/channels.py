"""Telegram channels. One is read only after its owner has agreed and an admin has approved."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from winnow.db.content import sources as source_queries
from winnow.db.database import Query, Transaction
from winnow.db.tables import album_captions, channels, post_keys, posts, sources
from winnow.domain.sources import SourceKind, Visibility


@dataclass(frozen=True, slots=True)
class Channel:
    """A Telegram channel that has added the bot."""

    source_id: int
    chat_id: int
    owner_telegram_id: int
    title: str
    is_agreed: bool
    is_approved: bool


_CHANNELS: Query = sa.select(
    *channels.c["source_id", "chat_id", "owner_telegram_id"],
    sources.c.title,
    channels.c.agreed_at.is_not(None),
    sources.c.audience == Visibility.EVERYONE,
).join_from(channels, sources)


async def _where(tx: Transaction, *conditions: sa.ColumnElement[bool]) -> list[Channel]:
    return [Channel(*row) for row in await tx.execute(_CHANNELS.where(*conditions))]


async def everything(tx: Transaction) -> list[Channel]:
    return await _where(tx)


async def in_chat(tx: Transaction, chat_id: int) -> Channel | None:
    return next(iter(await _where(tx, channels.c.chat_id == chat_id)), None)


async def of_source(tx: Transaction, source_id: int) -> Channel | None:
    return next(iter(await _where(tx, channels.c.source_id == source_id)), None)


async def awaiting_consent(tx: Transaction, owner_telegram_id: int) -> list[Channel]:
    return await _where(
        tx, channels.c.owner_telegram_id == owner_telegram_id, channels.c.agreed_at.is_(None)
    )


async def awaiting_approval(tx: Transaction) -> list[Channel]:
    return await _where(
        tx, channels.c.agreed_at.is_not(None), sources.c.audience != Visibility.EVERYONE
    )


async def create(tx: Transaction, chat_id: int, title: str, owner_telegram_id: int) -> Channel:
    source = await source_queries.create(tx, SourceKind.CHANNEL, title, Visibility.NOBODY)
    await tx.execute(
        channels.insert().values(
            source_id=source.id, chat_id=chat_id, owner_telegram_id=owner_telegram_id
        )
    )
    return Channel(source.id, chat_id, owner_telegram_id, title, is_agreed=False, is_approved=False)


async def record_consent(tx: Transaction, source_id: int, now: datetime) -> None:
    await tx.execute(channels.update().filter_by(source_id=source_id).values(agreed_at=now))


async def predates_consent(tx: Transaction, source_id: int, posted_at: datetime) -> bool:
    """Telegram's dates are in whole seconds."""
    is_later = sa.func.date_trunc("second", channels.c.agreed_at) > posted_at
    return bool(await tx.scalar(sa.select(is_later).where(channels.c.source_id == source_id)))


async def erase(tx: Transaction, source_id: int) -> None:
    """Deletes the channel's posts and all that hangs on them. An empty source row is left, by
    which the recommender learns to drop its copies."""
    await source_queries.set_audience(tx, source_id, Visibility.NOBODY)
    await source_queries.set_title(tx, source_id, "")
    for table in (post_keys, posts, album_captions, channels):
        await tx.execute(table.delete().where(table.c.source_id == source_id))


async def add_to_album(
    tx: Transaction, source_id: int, album: str, message_id: int, text: str, now: datetime
) -> list[tuple[int, str]]:
    """Returns the album's (message id, caption) pairs so far, in order."""
    await tx.execute(
        insert(album_captions)
        .values(source_id=source_id, album=album, message_id=message_id, text=text, stored_at=now)
        .on_conflict_do_update(constraint=album_captions.primary_key, set_={"text": text})
    )
    query = (
        sa.select(album_captions.c.message_id, album_captions.c.text)
        .filter_by(source_id=source_id, album=album)
        .order_by(album_captions.c.message_id)
    )
    return [(row.message_id, row.text) for row in await tx.execute(query)]
