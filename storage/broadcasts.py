"""A broadcast is one notice in the outbox for each reader, so it resumes by itself."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

from storage.database import Transaction
from storage.outbox import NoticeKind
from storage.readers import IS_REACHABLE
from storage.tables import broadcasts, outbox, readers


@dataclass(frozen=True, slots=True)
class Broadcast:
    id: int
    text: str
    entities: list[dict[str, Any]]
    recipients: int | None
    """None until it is started."""
    stopped_short: int
    """How many never got it, because it was stopped."""


def _notices_of(broadcast_id: int) -> sa.ColumnElement[bool]:
    return (outbox.c.kind == NoticeKind.BROADCAST) & (outbox.c.facts == {"id": broadcast_id})


async def draft(tx: Transaction, text: str, entities: list[dict[str, Any]]) -> Broadcast:
    statement = broadcasts.insert().values(text=text, entities=entities)
    return Broadcast(**(await tx.execute(statement.returning(broadcasts))).mappings().one())


async def get(tx: Transaction, broadcast_id: int) -> Broadcast | None:
    row = (await tx.execute(broadcasts.select().filter_by(id=broadcast_id))).first()
    return Broadcast(*row) if row else None


async def audience(tx: Transaction) -> int:
    return (
        await tx.execute(sa.select(sa.func.count(readers.c.id)).where(IS_REACHABLE))
    ).scalar_one()


async def start(tx: Transaction, broadcast_id: int, now: datetime) -> None:
    """Does nothing the second time."""
    this = broadcasts.update().filter_by(id=broadcast_id)
    if (await tx.execute(this.filter_by(recipients=None).values(recipients=0))).rowcount:
        notices = sa.select(
            readers.c.id,
            sa.literal(str(NoticeKind.BROADCAST)),
            sa.literal({"id": broadcast_id}, JSONB),
            sa.literal(now, outbox.c.not_before.type),
        ).where(IS_REACHABLE)
        queue = outbox.insert().from_select(["reader_id", "kind", "facts", "not_before"], notices)
        queued = await tx.execute(queue.execution_options(preserve_rowcount=True))
        await tx.execute(this.values(recipients=queued.rowcount))


async def stop(tx: Transaction, broadcast_id: int) -> None:
    dropped = (await tx.execute(outbox.delete().where(_notices_of(broadcast_id)))).rowcount
    this = broadcasts.update().filter_by(id=broadcast_id)
    await tx.execute(this.values(stopped_short=broadcasts.c.stopped_short + dropped))


async def waiting(tx: Transaction, broadcast_id: int) -> int:
    query = sa.select(sa.func.count()).where(_notices_of(broadcast_id))
    return (await tx.execute(query)).scalar_one()
