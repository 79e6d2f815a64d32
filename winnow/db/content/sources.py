"""Sources of every kind: how they are found, who sees them, and how two become one."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import datetime

import sqlalchemy as sa

from winnow.db import tables
from winnow.db.columns import among, hash_key
from winnow.db.database import Lock, Query, Transaction, lock_until_commit
from winnow.db.interactions import events
from winnow.db.tables import feeds, posts, source_addresses, sources
from winnow.domain.events import Action, Event
from winnow.domain.posts import Review
from winnow.domain.sources import Source, SourceKind, Visibility

SOURCES = sa.select(*(sources.c[field.name] for field in fields(Source)))
# A mute comes last, since it outranks following.
_SOURCE_ACTIONS = {
    Action.SUBSCRIBE: Action.UNSUBSCRIBE,
    Action.FOLLOW: Action.UNFOLLOW,
    Action.MUTE: Action.UNMUTE,
}


@dataclass(frozen=True, slots=True)
class ListedSource:
    """A source as one reader's list shows it."""

    id: int
    title: str
    is_shared: bool
    is_own: bool
    """The reader has added it."""
    fault: str | None
    http_status: int | None
    is_feed: bool


async def get(tx: Transaction, source_id: int) -> Source | None:
    row = (await tx.execute(SOURCES.where(sources.c.id == source_id))).first()
    return Source(*row) if row else None


async def everything(tx: Transaction) -> list[Source]:
    return [Source(*row) for row in await tx.execute(SOURCES)]


def is_visible_to(reader_id: int | sa.BindParameter[int]) -> sa.ColumnElement[bool]:
    subscribed = sa.select(events.subscriptions().c.source_id).filter_by(reader_id=reader_id)
    return (sources.c.audience == Visibility.EVERYONE) | (
        (sources.c.audience == Visibility.SUBSCRIBERS) & sources.c.id.in_(subscribed)
    )


def is_readable_by(reader_id: int | sa.BindParameter[int]) -> sa.ColumnElement[bool]:
    """For posts, joined to their sources."""
    is_example = sources.c.kind == SourceKind.EXAMPLES
    return is_visible_to(reader_id) & ~is_example & posts.c.review.is_distinct_from(Review.REMOVED)


def is_saved_by(reader_id: int | sa.BindParameter[int]) -> sa.ColumnElement[bool]:
    """For posts. One that a reader saved stays theirs, whatever becomes of its source."""
    saved = sa.select(tables.events.c.post_id).filter_by(reader_id=reader_id)
    saved = saved.where(events.unsuperseded(Action.SAVE, Action.UNSAVE, "post_id")).correlate(None)
    return posts.c.id.in_(saved) & posts.c.review.is_distinct_from(Review.REMOVED)


def title_for(reader_id: int | sa.ColumnElement[int]) -> sa.ColumnElement[str]:
    """The source's own title or, while it has none, the label that this reader gave it."""
    log = tables.events.alias("subscription")
    label = (
        sa.select(log.c.text)
        .where(log.c.source_id == sources.c.id, log.c.reader_id == reader_id)
        .where(log.c.action == Action.SUBSCRIBE)
        .order_by(log.c.id.desc())
        .limit(1)
        .correlate_except(log)
    )
    labelled = sa.func.coalesce(label.scalar_subquery(), sources.c.title)
    return sa.case((sources.c.is_untitled, labelled), else_=sources.c.title)


async def visible(tx: Transaction, reader_id: int, source_ids: Iterable[int]) -> list[Source]:
    """Those of the sources that the reader may see, by title."""
    title = title_for(reader_id)
    query: Query = sa.select(*sources.c["id", "kind"], title, sources.c.audience)
    query = query.where(among(sources.c.id, source_ids), is_visible_to(reader_id))
    rows = await tx.execute(query.order_by(sa.func.lower(title), sources.c.id))
    return [Source(*row) for row in rows]


async def at(tx: Transaction, address: str) -> Source | None:
    query = SOURCES.join(source_addresses).where(
        source_addresses.c.address_digest == hash_key(address)
    )
    row = (await tx.execute(query)).first()
    return Source(*row) if row else None


async def create(tx: Transaction, kind: SourceKind, title: str, audience: Visibility) -> Source:
    statement = sources.insert().values(kind=kind, title=title, audience=audience)
    source_id = (await tx.execute(statement.returning(sources.c.id))).scalar_one()
    return Source(source_id, kind, title, audience)


async def find_or_create(
    tx: Transaction, kind: SourceKind, address: str, title: str, audience: Visibility
) -> tuple[Source, bool]:
    """The source at `address`, and whether it is new."""
    await lock_until_commit(tx, Lock.SOURCES)
    if known := await at(tx, address):
        return known, False
    source = await create(tx, kind, title, audience)
    await add_address(tx, source.id, address)
    return source, True


async def add_address(tx: Transaction, source_id: int, address: str) -> None:
    await tx.execute(
        source_addresses.insert().values(address_digest=hash_key(address), source_id=source_id)
    )


async def set_audience(tx: Transaction, source_id: int, audience: Visibility) -> None:
    await _change(tx, source_id, audience=audience)


async def set_title(tx: Transaction, source_id: int, title: str, *, is_own: bool = True) -> None:
    """Unless it `is_own`, it only stands in for a title."""
    await _change(tx, source_id, title=title, is_untitled=not is_own)


async def name_if_untitled(tx: Transaction, source_id: int, title: str) -> None:
    if await tx.scalar(sa.select(sources.c.is_untitled).filter_by(id=source_id)):
        await set_title(tx, source_id, title)


async def _change(tx: Transaction, source_id: int, **values: object) -> None:
    differs = sa.or_(*(sources.c[name] != value for name, value in values.items()))
    statement = sources.update().where(sources.c.id == source_id, differs)
    await tx.execute(statement.values(**values, txid=sa.func.pg_current_xact_id()))


async def merge(tx: Transaction, duplicate: Source, into: Source, now: datetime) -> None:
    """Hands over the addresses of a duplicate that has no posts, and what readers did with it."""
    await tx.execute(
        source_addresses.update()
        .where(source_addresses.c.source_id == duplicate.id)
        .values(source_id=into.id)
    )
    moves = []
    for action, undoing in _SOURCE_ACTIONS.items():
        is_standing = events.unsuperseded(action, undoing, "source_id")
        for event in await events.read(tx, tables.events.c.source_id == duplicate.id, is_standing):
            moves.append(Event(event.reader_id, now, undoing, source_id=duplicate.id))
            moves.append(replace(event, time=now, source_id=into.id))
    await events.append(tx, moves)
    if duplicate.audience is Visibility.EVERYONE:
        await set_audience(tx, into.id, Visibility.EVERYONE)
    await set_audience(tx, duplicate.id, Visibility.NOBODY)


async def listing(tx: Transaction, reader_id: int) -> list[ListedSource]:
    """The sources that a reader added, then the catalogue. In each, failing ones come first."""
    subscribed = sa.select(events.subscriptions().c.source_id).filter_by(reader_id=reader_id)
    is_own, is_shared = sources.c.id.in_(subscribed), sources.c.audience == Visibility.EVERYONE
    title = title_for(reader_id)
    query: Query = (
        sa.select(sources.c.id, title, is_shared, is_own, *feeds.c["fault", "http_status"])
        .add_columns(feeds.c.source_id.is_not(None))
        .select_from(sources.outerjoin(feeds))
        .where(is_visible_to(reader_id), sources.c.kind != SourceKind.EXAMPLES)
        .order_by(~is_own, feeds.c.fault.is_(None), sa.func.lower(title), sources.c.id)
    )
    return [ListedSource(*row) for row in await tx.execute(query)]


async def companions(tx: Transaction, source_ids: Iterable[int]) -> dict[int, frozenset[int]]:
    """For each that is private: the sources that all of its readers have added, itself included."""
    private = sa.select(sources.c.id).where(
        among(sources.c.id, source_ids), sources.c.audience != Visibility.EVERYONE
    )
    if not (wanted := (await tx.scalars(private)).all()):
        return {}
    own, subscriptions = defaultdict(set), events.subscriptions()
    readers = sa.select(subscriptions.c.reader_id).where(among(subscriptions.c.source_id, wanted))
    query = sa.select(subscriptions).where(subscriptions.c.reader_id.in_(readers.correlate(None)))
    for reader_id, source_id in await tx.execute(query):
        own[reader_id].add(source_id)
    lists = {one: [added for added in own.values() if one in added] or [{one}] for one in wanted}
    return {one: frozenset(set.intersection(*added)) for one, added in lists.items()}
