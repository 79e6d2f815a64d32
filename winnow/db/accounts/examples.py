"""Posts that a reader forwarded as examples. Each reader's are a private source of their own."""

from datetime import datetime

import sqlalchemy as sa

from winnow.db import tables
from winnow.db.accounts import erasure, quotas
from winnow.db.content import posts, sources
from winnow.db.database import Transaction
from winnow.db.interactions import events
from winnow.domain.events import Action, Event, Surface
from winnow.domain.posts import Entry
from winnow.domain.sources import SourceKind, Visibility


def _address(reader_id: int) -> str:
    return f"examples:{reader_id}"


async def add(tx: Transaction, reader_id: int, entry: Entry, now: datetime) -> int:
    """Stores it as liked, and returns the post's id."""
    source, is_new = await sources.find_or_create(
        tx, SourceKind.EXAMPLES, _address(reader_id), "", Visibility.SUBSCRIBERS
    )
    if is_new:
        await events.append(tx, [Event(reader_id, now, Action.SUBSCRIBE, source_id=source.id)])
    stored = await posts.store(tx, source.id, [entry], now)
    (post_id,) = stored.post_ids
    assert post_id is not None
    if stored.new:
        kept = sa.select(sa.func.count()).where(tables.posts.c.source_id == source.id)
        if (await tx.execute(kept)).scalar_one() > quotas.MAX_EXAMPLES:
            raise quotas.OverQuota("examples", quotas.MAX_EXAMPLES)
        like = Event(reader_id, now, Action.LIKE, post_id, context=Surface.FORWARD)
        await events.append(tx, [like])
    return post_id


async def remove(tx: Transaction, reader_id: int, post_id: int, now: datetime) -> None:
    if source := await sources.at(tx, _address(reader_id)):
        # Without a tombstone, so that it can be forwarded again.
        keys = tables.post_keys.delete().filter_by(source_id=source.id, post_id=post_id)
        if await tx.scalar(sa.select(keys.returning(sa.true()).cte())):
            await tx.execute(tables.posts.delete().filter_by(id=post_id))
            await erasure.announce(tx, reader_id, now, taught_models=False, is_personal=True)
