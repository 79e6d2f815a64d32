"""Imported data sets: which one a file belongs to, its readers, and its shift in time."""

from collections.abc import AsyncIterator, Collection
from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from winnow.db.columns import among, hash_key
from winnow.db.content.posts import POST_COLUMNS
from winnow.db.database import Transaction
from winnow.db.tables import datasets, events, post_keys, posts, readers, sources, vectors
from winnow.domain.posts import Post
from winnow.domain.sources import SourceKind, Visibility


async def recognise(
    tx: Transaction, post_identities: Collection[str]
) -> tuple[int, timedelta] | None:
    """The earlier import that these posts repeat or extend, with its shift.

    A set is known by its posts and not by its name, since folders are renamed and names reused.
    """
    is_repeated = among(post_keys.c.key_digest, map(hash_key, post_identities))
    repeated = sa.func.count(posts.c.id.distinct()).filter(is_repeated)
    smaller_set = sa.func.least(sa.func.count(posts.c.id.distinct()), len(post_identities))
    query = (
        sa.select(datasets.c.id, datasets.c.shift)
        .select_from(datasets.join(posts).join(post_keys))
        .group_by(datasets.c.id)
        .having(2 * repeated > smaller_set)
        .order_by(repeated.desc())
    )
    row = (await tx.execute(query)).first()
    return (row.id, row.shift) if row else None


async def create(tx: Transaction, shift: timedelta) -> int:
    statement = datasets.insert().values(shift=shift).returning(datasets.c.id)
    return int((await tx.execute(statement)).scalar_one())


async def move(tx: Transaction, dataset_id: int, by: timedelta, now: datetime) -> None:
    """Moves the set's posts and events in time. Undated posts, which are recent, stop at `now`."""
    # In seconds: an interval of days would stretch or shrink across a change of summer time.
    exact = sa.func.make_interval(0, 0, 0, 0, 0, 0, by.total_seconds())
    await tx.execute(datasets.update().filter_by(id=dataset_id).values(shift=datasets.c.shift + by))
    await tx.execute(
        posts.update()
        .filter_by(dataset_id=dataset_id)
        .values(published_at=sa.func.least(posts.c.published_at + exact, now))
    )
    its_readers = sa.select(readers.c.id).filter_by(dataset_id=dataset_id)
    await tx.execute(
        events.update()
        .where(events.c.reader_id.in_(its_readers))
        .values(time=events.c.time + exact)
    )
    its_posts = sa.select(posts.c.id).filter_by(dataset_id=dataset_id)
    await tx.execute(
        vectors.update()
        .where(vectors.c.post_id.in_(its_posts))
        .values(txid=sa.func.pg_current_xact_id())
    )


async def reader_ids(
    tx: Transaction, dataset_id: int, aliases: Collection[str], now: datetime
) -> dict[str, int]:
    if aliases:
        rows = [{"dataset_id": dataset_id, "alias": alias, "joined_at": now} for alias in aliases]
        await tx.execute(insert(readers).on_conflict_do_nothing(), rows)
    query = sa.select(readers.c.alias, readers.c.id).filter_by(dataset_id=dataset_id)
    return {row.alias: row.id for row in await tx.execute(query)}


async def exportable_posts(tx: Transaction) -> AsyncIterator[list[tuple[Post, str]]]:
    """Posts with their source's title, less those that may not leave the bot: a private source's,
    and a channel's, whose owner agreed to ranking only."""
    query = (
        sa.select(*POST_COLUMNS, sources.c.title)
        .join_from(posts, sources)
        .where(sources.c.audience == Visibility.EVERYONE, sources.c.kind != SourceKind.CHANNEL)
        .order_by(posts.c.id)
    )
    async with tx.stream(query) as result:
        async for rows in result.partitions(1000):
            yield [(Post(*post), source_title) for *post, source_title in rows]
