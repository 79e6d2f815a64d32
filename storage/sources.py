"""Sources of every kind: how they are found, who sees them, and how two become one."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import datetime

import sqlalchemy as sa

from domain.events import Action, Event
from domain.posts import Review
from domain.sources import Audience, Source, SourceKind
from storage import events
from storage.columns import among, digest
from storage.database import Lock, Query, Transaction, lock_until_commit
from storage.tables import feeds, posts, source_addresses, sources

SOURCES = sa.select(*(sources.c[field.name] for field in fields(Source)))


@dataclass(frozen=True, slots=True)
class Listed:
    id: int
    title: str
    is_shared: bool
    is_own: bool
    """The reader has added it."""
    fault: str | None
    http_status: int | None


async def get(tx: Transaction, source_id: int) -> Source | None:
    row = (await tx.execute(SOURCES.where(sources.c.id == source_id))).first()
    return Source(*row) if row else None


async def everything(tx: Transaction) -> list[Source]:
    return [Source(*row) for row in await tx.execute(SOURCES)]


def is_visible_to(reader_id: int | sa.BindParameter[int]) -> sa.ColumnElement[bool]:
    subscribed = sa.select(events.subscriptions().c.source_id).filter_by(reader_id=reader_id)
    return (sources.c.audience == Audience.EVERYONE) | (
        (sources.c.audience == Audience.SUBSCRIBERS) & sources.c.id.in_(subscribed)
    )


def is_readable_by(reader_id: int | sa.BindParameter[int]) -> sa.ColumnElement[bool]:
    """For posts, joined to their sources."""
    is_example = sources.c.kind == SourceKind.EXAMPLES
    return is_visible_to(reader_id) & ~is_example & posts.c.review.is_distinct_from(Review.REMOVED)


async def visible(tx: Transaction, reader_id: int, source_ids: Iterable[int]) -> list[Source]:
    """Those of the sources that the reader may see, by title."""
    query = SOURCES.where(among(sources.c.id, source_ids), is_visible_to(reader_id))
    rows = await tx.execute(query.order_by(sa.func.lower(sources.c.title), sources.c.id))
    return [Source(*row) for row in rows]


async def at(tx: Transaction, address: str) -> Source | None:
    query = SOURCES.join(source_addresses).where(
        source_addresses.c.address_digest == digest(address)
    )
    row = (await tx.execute(query)).first()
    return Source(*row) if row else None


async def create(tx: Transaction, kind: SourceKind, title: str, audience: Audience) -> Source:
    statement = sources.insert().values(kind=kind, title=title, audience=audience)
    source_id = (await tx.execute(statement.returning(sources.c.id))).scalar_one()
    return Source(source_id, kind, title, audience)


async def find_or_create(
    tx: Transaction, kind: SourceKind, address: str, title: str, audience: Audience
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
        source_addresses.insert().values(address_digest=digest(address), source_id=source_id)
    )


async def set_audience(tx: Transaction, source_id: int, audience: Audience) -> None:
    await _change(tx, source_id, sources.c.audience, audience)


async def set_title(tx: Transaction, source_id: int, title: str) -> None:
    await _change(tx, source_id, sources.c.title, title)


async def _change(tx: Transaction, source_id: int, column: sa.Column[str], value: str) -> None:
    await tx.execute(
        sources.update()
        .where(sources.c.id == source_id, column != value)
        .values({column: value, sources.c.txid: sa.func.pg_current_xact_id()})
    )


async def merge(tx: Transaction, twin: Source, into: Source, now: datetime) -> None:
    """Hands a twin's addresses and readers over. Its row stays, since its posts hold ratings."""
    await tx.execute(
        source_addresses.update()
        .where(source_addresses.c.source_id == twin.id)
        .values(source_id=into.id)
    )
    subscriptions = events.subscriptions()
    subscribers = await tx.scalars(
        sa.select(subscriptions.c.reader_id).filter_by(source_id=twin.id)
    )
    moves = [(Action.UNSUBSCRIBE, twin.id), (Action.SUBSCRIBE, into.id)]
    await events.append(
        tx,
        [
            Event(reader_id, now, action, source_id=source_id)
            for reader_id in subscribers
            for action, source_id in moves
        ],
    )
    if twin.audience is Audience.EVERYONE:
        await set_audience(tx, into.id, Audience.EVERYONE)
    await set_audience(tx, twin.id, Audience.NOBODY)


async def listing(tx: Transaction, reader_id: int) -> list[Listed]:
    """The sources that a reader added, then the catalogue. In each, failing ones come first."""
    subscribed = sa.select(events.subscriptions().c.source_id).filter_by(reader_id=reader_id)
    is_own, is_shared = sources.c.id.in_(subscribed), sources.c.audience == Audience.EVERYONE
    query: Query = (
        sa.select(*sources.c["id", "title"], is_shared, is_own, *feeds.c["fault", "http_status"])
        .select_from(sources.outerjoin(feeds))
        .where(is_visible_to(reader_id), sources.c.kind != SourceKind.EXAMPLES)
        .order_by(~is_own, feeds.c.fault.is_(None), sa.func.lower(sources.c.title), sources.c.id)
    )
    return [Listed(*row) for row in await tx.execute(query)]
