"""Telegram updates, stored before Telegram is told that they arrived."""

from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from storage.columns import digest
from storage.database import Transaction
from storage.tables import inbox


async def receive(tx: Transaction, payloads: Sequence[str], now: datetime) -> None:
    """Stores the updates in order, less any that were delivered before.

    An update is known by its whole content: Telegram restarts its ids after a quiet week.
    """
    rows = [
        {"update_digest": digest(payload), "payload": payload, "received_at": now}
        for payload in payloads
    ]
    await tx.execute(insert(inbox).on_conflict_do_nothing(), rows)


async def unhandled(tx: Transaction, after: int) -> list[tuple[int, str]]:
    query = sa.select(inbox.c.id, inbox.c.payload).where(
        inbox.c.payload.is_not(None), inbox.c.id > after
    )
    return [(row.id, row.payload) for row in await tx.execute(query.order_by(inbox.c.id))]


async def mark_handled(tx: Transaction, inbox_id: int) -> None:
    await tx.execute(inbox.update().where(inbox.c.id == inbox_id).values(payload=None))
