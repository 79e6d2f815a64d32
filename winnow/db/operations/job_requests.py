"""Admins who wait to hear how a job went."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from winnow.db.database import Transaction
from winnow.db.tables import job_requests


async def add(tx: Transaction, job: str, reader_id: int) -> None:
    statement = insert(job_requests).values(job=job, reader_id=reader_id)
    await tx.execute(statement.on_conflict_do_nothing())


async def any_waiting(tx: Transaction, job: str) -> bool:
    return await tx.scalar(sa.select(job_requests).filter_by(job=job).limit(1)) is not None


async def take(tx: Transaction, job: str) -> list[int]:
    """Removes the requests, and returns who made them."""
    statement = job_requests.delete().filter_by(job=job)
    return list(await tx.scalars(statement.returning(job_requests.c.reader_id)))
