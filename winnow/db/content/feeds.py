"""The polling state of web feeds."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from urllib.parse import urlsplit

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from winnow.db import tables
from winnow.db.columns import among, hash_key
from winnow.db.content import sources
from winnow.db.database import Lock, Query, Transaction, lock_until_commit
from winnow.db.interactions import events
from winnow.db.tables import feeds
from winnow.domain.sources import Source, SourceKind, Visibility

LONGEST_BACK_OFF = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class DueFeed:
    """A feed that is to be polled now."""

    source_id: int
    address: str
    etag: str | None
    last_modified: str | None
    fetched_at: datetime | None
    failures: int


@dataclass(frozen=True, slots=True)
class SuccessfulPoll:
    """Where a poll found the feed, its validators, and when to poll it next."""

    address: str
    lands_on: str
    etag: str | None
    last_modified: str | None
    time: datetime
    next_poll_at: datetime


@dataclass(frozen=True, slots=True)
class DeadFeed:
    """A feed that has been failing for days."""

    source_id: int
    is_shared: bool
    fault: str
    http_status: int | None


def is_wanted() -> sa.ColumnElement[bool]:
    """In the catalogue, or added by some reader."""
    audience = tables.sources.c.audience
    has_subscriber = tables.sources.c.id.in_(sa.select(events.subscriptions().c.source_id))
    return (audience == Visibility.EVERYONE) | (
        (audience == Visibility.SUBSCRIBERS) & has_subscriber
    )


async def register(tx: Transaction, address: str, now: datetime) -> Source:
    """The feed's source. A new one is private, and is not polled until somebody subscribes."""
    source, is_new = await sources.find_or_create(
        tx, SourceKind.FEED, address, _host(address), Visibility.SUBSCRIBERS
    )
    if is_new:
        await sources.set_title(tx, source.id, source.title, is_own=False)
        await tx.execute(
            feeds.insert().values(source_id=source.id, address=address, next_poll_at=now)
        )
    return source


async def known_to(tx: Transaction, reader_id: int | None, address: str) -> Source | None:
    """Among the feeds that the reader already gets, one that leads to this address."""
    is_shared = tables.sources.c.audience == Visibility.EVERYONE
    query = sources.SOURCES.join(feeds).where(
        feeds.c.lands_on_digest == hash_key(address),
        is_shared if reader_id is None else sources.is_visible_to(reader_id),
    )
    row = (await tx.execute(query.order_by(feeds.c.source_id))).first()
    return Source(*row) if row else None


async def note_untitled(tx: Transaction, source_id: int, address: str) -> None:
    """A catalogue feed keeps the name that an admin gave it."""
    source = await sources.get(tx, source_id)
    if source and source.audience is not Visibility.EVERYONE:
        await sources.set_title(tx, source_id, _host(address), is_own=False)


def _host(address: str) -> str:
    """A stand-in title. The rest of an address may be a secret."""
    return urlsplit(address).hostname or ""


async def address_of(tx: Transaction, source_id: int) -> str | None:
    return (await tx.execute(sa.select(feeds.c.address).filter_by(source_id=source_id))).scalar()


async def addresses(tx: Transaction, source_ids: Iterable[int]) -> dict[int, str]:
    query = sa.select(*feeds.c["source_id", "address"]).where(among(feeds.c.source_id, source_ids))
    return dict((await tx.execute(query)).all())


async def has_been_fetched(tx: Transaction, source_id: int) -> bool:
    return await tx.scalar(sa.select(feeds.c.fetched_at).filter_by(source_id=source_id)) is not None


async def count_added_by(tx: Transaction, reader_id: int) -> int:
    added = sa.select(events.subscriptions().c.source_id).filter_by(reader_id=reader_id)
    query = sa.select(sa.func.count()).where(feeds.c.source_id.in_(added))
    return (await tx.execute(query)).scalar_one()


async def claim_due(tx: Transaction, now: datetime, until: datetime, limit: int) -> list[DueFeed]:
    """Feeds whose turn has come. They are put off `until` then, in case this process dies."""
    is_from_fast_clock = feeds.c.next_poll_at > until + LONGEST_BACK_OFF + (until - now)
    is_from_fast_clock |= (feeds.c.fetched_at > until) & (feeds.c.next_poll_at > feeds.c.fetched_at)
    due = (
        sa.select(feeds.c.source_id)
        .join(tables.sources)
        .where((feeds.c.next_poll_at <= now) | is_from_fast_clock, is_wanted())
        .order_by(feeds.c.next_poll_at)
        .limit(limit)
        .with_for_update(skip_locked=True, of=feeds)
    )
    claimed = (await tx.scalars(due)).all()
    statement = feeds.update().where(among(feeds.c.source_id, claimed)).values(next_poll_at=until)
    rows = await tx.execute(statement.returning(*(feeds.c[f.name] for f in fields(DueFeed))))
    return [DueFeed(*row) for row in rows]


async def record_success(
    tx: Transaction, source_id: int, asked: str, success: SuccessfulPoll
) -> bool:
    """Returns whether what was found at the address `asked` belongs to this source."""
    update = (
        feeds.update()
        .filter_by(source_id=source_id, address=success.address)
        .filter_by(lands_on_digest=hash_key(success.lands_on))
        .values(etag=success.etag, last_modified=success.last_modified)
        .values(fetched_at=success.time, next_poll_at=success.next_poll_at)
        .values(failures=0, fault=None, http_status=None, failing_since=None, is_known_dead=False)
    )

    if success.address == asked and (await tx.execute(update)).rowcount:
        return True  # It is where it was, as in nearly every poll.
    if not await _settle(tx, source_id, asked, success.address, success.lands_on, success.time):
        return False
    await tx.execute(update)
    return True


async def record_failure(
    tx: Transaction,
    source_id: int,
    fault: str,
    http_status: int | None,
    now: datetime,
    next_poll_at: datetime,
) -> None:
    await tx.execute(
        feeds.update()
        .where(feeds.c.source_id == source_id)
        .values(failures=feeds.c.failures + 1, fault=fault, http_status=http_status)
        .values(failing_since=sa.func.coalesce(feeds.c.failing_since, now))
        .values(next_poll_at=next_poll_at)
    )


async def failing_share(tx: Transaction, since: datetime) -> tuple[int, int]:
    """Of the wanted feeds that once worked: how many have been failing since then, and of how
    many."""
    failing = sa.func.count().filter(feeds.c.failing_since <= since)
    query = sa.select(failing, sa.func.count()).join_from(feeds, tables.sources)
    query = query.where(is_wanted(), feeds.c.fetched_at.is_not(None))
    count, total = (await tx.execute(query)).one()
    return count, total


async def take_newly_dead(
    tx: Transaction, since: datetime, failures: int
) -> list[tuple[DeadFeed, list[int]]]:
    """Feeds that have been failing since then, each once, with the readers who added them."""
    subscriptions = events.subscriptions()
    subscribers = sa.select(sa.func.array_agg(subscriptions.c.reader_id)).where(
        subscriptions.c.source_id == feeds.c.source_id
    )
    # Time alone would condemn a feed that failed once, just before the bot was off for days.
    is_dead = (feeds.c.failing_since <= since) & (feeds.c.failures >= failures)
    marked = feeds.update().where(is_dead, ~feeds.c.is_known_dead)
    dead = list(await tx.scalars(marked.values(is_known_dead=True).returning(feeds.c.source_id)))
    query: Query = sa.select(
        feeds.c.source_id,
        tables.sources.c.audience == Visibility.EVERYONE,
        *feeds.c["fault", "http_status"],
        subscribers.scalar_subquery(),
    ).join_from(feeds, tables.sources)
    rows = await tx.execute(query.where(among(feeds.c.source_id, dead)))
    return [(DeadFeed(*row[:-1]), row[-1] or []) for row in rows]


async def _settle(
    tx: Transaction, source_id: int, asked: str, address: str, lands_on: str, now: datetime
) -> bool:
    """Follows a feed from the address `asked` to where it was found. Returns whether what was found
    belongs to this source.

    A source that has posts keeps them and its readers wherever it moves, but its new address does
    not stand for it: those posts may be private or forged, and whoever adds that address must not
    get them. A new source has none, so it can become one with the feed that it leads to.
    """
    await lock_until_commit(tx, Lock.SOURCES)
    if await address_of(tx, source_id) != asked:
        return False  # It moved or was merged while the request was under way.
    source = await sources.get(tx, source_id)
    assert source is not None
    if not await has_been_fetched(tx, source_id):
        owner = await sources.at(tx, lands_on) or await sources.at(tx, address)
        if owner and owner.id != source_id:
            await _merge(tx, source, owner, now)
            return False
        # Never a temporary redirect's target: its owner could later serve anything in its name.
        if await sources.at(tx, address) is None:
            await sources.add_address(tx, source_id, address)
    await tx.execute(
        feeds.update()
        .where(feeds.c.source_id == source_id)
        .values(address=address, lands_on_digest=hash_key(lands_on))
    )
    return True


async def _merge(tx: Transaction, duplicate: Source, into: Source, now: datetime) -> None:
    # A poll locks its feed before its source, and the opposite order could deadlock.
    await tx.execute(feeds.delete().where(feeds.c.source_id == duplicate.id))
    await sources.merge(tx, duplicate, into, now)
    reports = tables.feed_reports
    waiting = sa.select(reports.c.reader_id, sa.literal(into.id, sa.BigInteger), reports.c.asked_at)
    moved = insert(reports).from_select(reports.c.keys(), waiting.filter_by(source_id=duplicate.id))
    await tx.execute(moved.on_conflict_do_nothing())
    await tx.execute(reports.delete().where(reports.c.source_id == duplicate.id))
