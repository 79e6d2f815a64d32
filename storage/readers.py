from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from storage.columns import among
from storage.database import Transaction
from storage.tables import readers


@dataclass(frozen=True, slots=True)
class Reader:
    id: int
    telegram_id: int
    language: str
    is_owner: bool
    has_blocked_bot: bool
    awaiting: str | None
    """The question that the reader's next plain message answers."""


_COLUMNS = [readers.c[field.name] for field in fields(Reader)]


async def find(tx: Transaction, telegram_id: int) -> Reader | None:
    row = (
        await tx.execute(sa.select(*_COLUMNS).where(readers.c.telegram_id == telegram_id))
    ).first()
    return Reader(*row) if row else None


async def get(tx: Transaction, reader_id: int) -> Reader:
    return Reader(*(await tx.execute(sa.select(*_COLUMNS).where(readers.c.id == reader_id))).one())


async def admit(tx: Transaction, telegram_id: int, language: str, now: datetime) -> Reader:
    """Creates the reader, or notes that a known one is back and which language they use."""
    seen = {"language": language, "has_blocked_bot": False}
    statement = (
        insert(readers)
        .values(telegram_id=telegram_id, joined_at=now, **seen)
        .on_conflict_do_update(index_elements=[readers.c.telegram_id], set_=seen)
        .returning(*_COLUMNS)
    )
    return Reader(*(await tx.execute(statement)).one())


async def make_owner(tx: Transaction, reader_id: int) -> None:
    await tx.execute(readers.update().where(readers.c.id == reader_id).values(is_owner=True))


async def set_awaiting(tx: Transaction, reader_id: int, question: str | None) -> None:
    await tx.execute(readers.update().where(readers.c.id == reader_id).values(awaiting=question))


async def set_blocked_bot(tx: Transaction, telegram_id: int, blocked: bool) -> None:
    await tx.execute(
        readers.update().where(readers.c.telegram_id == telegram_id).values(has_blocked_bot=blocked)
    )


async def admins(tx: Transaction, admin_ids: Collection[int]) -> list[Reader]:
    """The owner, and those of the configured admins who have started the bot."""
    query = sa.select(*_COLUMNS).where(readers.c.is_owner | among(readers.c.telegram_id, admin_ids))
    return [Reader(*row) for row in await tx.execute(query)]
