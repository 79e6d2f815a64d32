"""Admins who wait to hear how training went."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from storage.database import Transaction
from storage.tables import training_requests


async def add(tx: Transaction, reader_id: int) -> None:
    await tx.execute(insert(training_requests).values(reader_id=reader_id).on_conflict_do_nothing())


async def any_waiting(tx: Transaction) -> bool:
    return await tx.scalar(sa.select(training_requests).limit(1)) is not None


async def take(tx: Transaction) -> list[int]:
    """Removes the requests, and returns who made them."""
    return list(
        await tx.scalars(training_requests.delete().returning(training_requests.c.reader_id))
    )
