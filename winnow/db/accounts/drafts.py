"""Text that a button refers to; the button itself holds only 64 bytes."""

from datetime import datetime

import sqlalchemy as sa

from winnow.db.accounts import quotas
from winnow.db.database import Transaction
from winnow.db.tables import drafts


async def keep(tx: Transaction, reader_id: int, text: str, now: datetime) -> int:
    own = sa.select(drafts.c.id).filter_by(reader_id=reader_id).order_by(drafts.c.id.desc())
    await tx.execute(drafts.delete().where(drafts.c.id.in_(own.offset(quotas.MAX_DRAFTS - 1))))
    statement = drafts.insert().values(reader_id=reader_id, text=text, created_at=now)
    return int((await tx.execute(statement.returning(drafts.c.id))).scalar_one())


async def find(tx: Transaction, reader_id: int, draft_id: int) -> str | None:
    query = sa.select(drafts.c.text).where(drafts.c.id == draft_id, drafts.c.reader_id == reader_id)
    return (await tx.execute(query)).scalar()


async def drop(tx: Transaction, reader_id: int, draft_id: int) -> None:
    await tx.execute(drafts.delete().filter_by(id=draft_id, reader_id=reader_id))
