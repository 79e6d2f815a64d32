"""A broadcast is one notice in the outbox for each reader, so it resumes by itself."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

from winnow.db.accounts.readers import IS_REACHABLE
from winnow.db.columns import among
from winnow.db.database import Transaction
from winnow.db.operations.outbox import NoticeKind
from winnow.db.tables import broadcasts, outbox, readers


@dataclass(frozen=True, slots=True)
class Broadcast:
    """An admin's message to every reader, and how far it has got."""

    id: int
    text: str
    entities: list[dict[str, Any]]
    recipients: int | None
    """None until it is started."""
    stopped_short_of: list[int]
    """The readers who had not got it when it was stopped."""


def _notices_of(broadcast_id: int) -> sa.ColumnElement[bool]:
    return (outbox.c.kind == NoticeKind.BROADCAST) & (outbox.c.facts == {"id": broadcast_id})


async def draft(tx: Transaction, text: str, entities: list[dict[str, Any]]) -> Broadcast:
    statement = broadcasts.insert().values(text=text, entities=entities)
    return Broadcast(**(await tx.execute(statement.returning(broadcasts))).mappings().one())


async def get(tx: Transaction, broadcast_id: int, *, lock: bool = False) -> Broadcast | None:
    query = broadcasts.select().filter_by(id=broadcast_id)
    row = (await tx.execute(query.with_for_update() if lock else query)).first()
    return Broadcast(*row) if row else None


async def audience(tx: Transaction) -> int:
    query = sa.select(sa.func.count(readers.c.id)).where(IS_REACHABLE)
    return (await tx.execute(query)).scalar_one()


async def start(tx: Transaction, broadcast_id: int, now: datetime) -> None:
    """Or resumes. No reader is ever queued twice."""
    if (broadcast := await get(tx, broadcast_id, lock=True)) is None:
        return
    is_new = broadcast.recipients is None
    notices = sa.select(
        readers.c.id,
        sa.literal(str(NoticeKind.BROADCAST)),
        sa.literal({"id": broadcast_id}, JSONB),
        sa.literal(now, outbox.c.not_before.type),
    ).where(IS_REACHABLE if is_new else among(readers.c.id, broadcast.stopped_short_of))
    queue = outbox.insert().from_select(["reader_id", "kind", "facts", "not_before"], notices)
    queued = await tx.execute(queue.execution_options(preserve_rowcount=True))
    recipients = queued.rowcount if is_new else broadcast.recipients
    this = broadcasts.update().filter_by(id=broadcast_id)
    await tx.execute(this.values(recipients=recipients, stopped_short_of=[]))


async def stop(tx: Transaction, broadcast_id: int) -> None:
    if broadcast := await get(tx, broadcast_id, lock=True):
        dropping = outbox.delete().where(_notices_of(broadcast_id)).returning(outbox.c.reader_id)
        left = [*broadcast.stopped_short_of, *await tx.scalars(dropping)]
        this = broadcasts.update().filter_by(id=broadcast_id)
        await tx.execute(this.values(stopped_short_of=left))


async def waiting(tx: Transaction, broadcast_id: int) -> int:
    query = sa.select(sa.func.count()).where(_notices_of(broadcast_id))
    return (await tx.execute(query)).scalar_one()
