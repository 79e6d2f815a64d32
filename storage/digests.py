from datetime import datetime

import sqlalchemy as sa

from storage import readers
from storage.database import Transaction
from storage.readers import Reader
from storage.tables import digests
from storage.tables import readers as table


async def due(tx: Transaction, now: datetime) -> list[tuple[Reader, datetime]]:
    """Each reader whose digest is due, and since when."""
    query = sa.select(table.c.id, table.c.digest_due_at).where(table.c.digest_due_at <= now)
    since = dict((await tx.execute(query)).all())
    return [(reader, since[reader.id]) for reader in await readers.among_ids(tx, since.keys())]


async def move_on(tx: Transaction, reader: Reader, was_due_at: datetime, now: datetime) -> bool:
    """Sets the next date. False if another process has done so, or the reader has changed it."""
    statement = table.update().filter_by(id=reader.id, digest_due_at=was_due_at)
    moved = await tx.execute(statement.values(digest_due_at=reader.routine.next_digest(now)))
    return moved.rowcount > 0


async def create(tx: Transaction, reader_id: int, now: datetime) -> int:
    statement = digests.insert().values(reader_id=reader_id, made_at=now)
    return int((await tx.execute(statement.returning(digests.c.id))).scalar_one())
