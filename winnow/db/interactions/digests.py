from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from winnow.db.accounts import readers
from winnow.db.accounts.readers import Reader
from winnow.db.database import Transaction
from winnow.db.interactions import cards, events
from winnow.db.tables import digests
from winnow.db.tables import readers as table
from winnow.domain.notifications import Cadence

_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


class DueDigest(NamedTuple):
    """A reader whose digest is due, since when, and how often making it has been tried."""

    reader: Reader
    since: datetime
    attempts: int


async def due(tx: Transaction, now: datetime) -> list[DueDigest]:
    """Those that have been tried least come first."""
    query = sa.select(
        table.c.id, table.c.digest_due_at, sa.func.coalesce(table.c.digest_attempts, 0)
    )
    rows = {row[0]: row for row in await tx.execute(query.where(table.c.digest_due_at <= now))}
    found = (DueDigest(one, *rows[one.id][1:]) for one in await readers.among_ids(tx, rows.keys()))
    return sorted(found, key=lambda one: one.attempts)


async def count_attempt(tx: Transaction, due: DueDigest) -> None:
    """Call it beforehand, so that an attempt that kills the process counts too."""
    statement = table.update().filter_by(id=due.reader.id)
    await tx.execute(statement.values(digest_attempts=due.attempts + 1))


async def move_on(tx: Transaction, reader: Reader, was_due_at: datetime, now: datetime) -> bool:
    """Sets the next date. False if another process has done so, or the reader has changed it."""
    statement = table.update().filter_by(id=reader.id, digest_due_at=was_due_at)
    next_at = reader.notifications.next_digest(now)
    moved = await tx.execute(statement.values(digest_due_at=next_at, digest_attempts=None))
    return moved.rowcount > 0


async def skip_due(tx: Transaction, now: datetime) -> None:
    """Makes those that are due too late to send, so that each gives way to its reader's next."""
    statement = table.update().where(table.c.digest_due_at <= now)
    await tx.execute(statement.values(digest_due_at=_LONG_AGO))


async def take_back_if_outdated(
    tx: Transaction, reader_id: int, digest_id: int, now: datetime
) -> bool:
    """If the reader has muted anything since the digest was made, it is made anew."""
    posts = await cards.of_digest(tx, reader_id, digest_id)
    if not (posts and await events.narrowed_since_showing(tx, reader_id, posts[0].post_id)):
        return False
    await cards.take_back(tx, reader_id, posts, now)
    await tx.execute(digests.delete().filter_by(id=digest_id))
    is_wanted = table.c.digest_due_at.is_not(None)
    await tx.execute(
        table.update().filter_by(id=reader_id).where(is_wanted).values(digest_due_at=now)
    )
    return True


async def undo_fast_clock(tx: Transaction, now: datetime) -> None:
    """Brings back the dates that are further off than a reader's cadence can put them."""
    soon = now + timedelta(hours=2)  # Summer time makes a day longer.
    latest = sa.case(
        (table.c.cadence == Cadence.WEEKLY, soon + timedelta(7)), else_=soon + timedelta(1)
    )
    is_far = table.c.digest_due_at > latest
    for reader in await readers.where(tx, is_far, table.c.telegram_id.is_not(None)):
        await readers.set_notifications(tx, reader.id, reader.notifications, now)


async def create(tx: Transaction, reader_id: int, now: datetime) -> int:
    statement = digests.insert().values(reader_id=reader_id, made_at=now)
    return int((await tx.execute(statement.returning(digests.c.id))).scalar_one())
