"""Notices for readers, written by whoever has news and sent by the bot."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from storage.columns import among
from storage.database import Transaction
from storage.tables import outbox, readers


class NoticeKind(StrEnum):
    """What the bot tells a reader unasked."""

    FEED_REPORT = "feed_report"
    CHANNEL_REQUEST = "channel_request"
    CHAT_PAUSED = "chat_paused"
    TRAINING = "training"


@dataclass(frozen=True, slots=True)
class Notice:
    reader_id: int
    kind: NoticeKind
    facts: dict[str, Any]


async def put(tx: Transaction, notice: Notice, not_before: datetime) -> None:
    await tx.execute(
        outbox.insert().values(
            reader_id=notice.reader_id, kind=notice.kind, facts=notice.facts, not_before=not_before
        )
    )


async def take_due(tx: Transaction, now: datetime, busy: set[int], limit: int) -> list[Notice]:
    """Removes and returns the oldest due notice of each reader who is not `busy`.

    A notice leaves the table before it is sent, so that a crash cannot send it twice.
    """
    oldest = (
        sa.select(sa.func.min(outbox.c.id))
        .join(readers)
        .where(outbox.c.not_before <= now, ~readers.c.has_blocked_bot, ~among(readers.c.id, busy))
        .group_by(outbox.c.reader_id)
        .limit(limit)
    )
    taken = outbox.delete().where(outbox.c.id.in_(oldest))
    rows = await tx.execute(taken.returning(*outbox.c["reader_id", "kind", "facts"]))
    return [Notice(row.reader_id, NoticeKind(row.kind), row.facts) for row in rows]
