"""Notices for readers, written by whoever has news and sent by the bot."""

from dataclasses import asdict, dataclass, fields
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from winnow.db.accounts import readers
from winnow.db.accounts.readers import Reader
from winnow.db.columns import among
from winnow.db.database import Transaction
from winnow.db.tables import outbox
from winnow.db.tables import readers as readers_table


class NoticeKind(StrEnum):
    """What the bot tells a reader later than at once."""

    FEED_REPORT = "feed_report"
    TRAINING = "training"
    EVALUATION = "evaluation"
    CHANNEL_REQUEST = "channel_request"
    CHAT_PAUSED = "chat_paused"
    DIGEST = "digest"
    DEAD_SOURCES = "dead_sources"
    ALERTS = "alerts"
    BROADCAST = "broadcast"


LONGEST_WAIT = timedelta(hours=25)

AWAITED = (NoticeKind.FEED_REPORT, NoticeKind.TRAINING, NoticeKind.EVALUATION)
"""Replies to what the reader has just asked for, which no pause or quiet hour holds back."""


@dataclass(frozen=True, slots=True)
class Notice:
    """A message that waits in the outbox. The bot words it from `kind` and `facts`."""

    reader_id: int
    kind: NoticeKind
    facts: dict[str, Any]
    picture: bytes | None = None


async def put(tx: Transaction, notice: Notice, not_before: datetime) -> None:
    """Does nothing for a reader who has been forgotten since the news was prepared."""
    reader = sa.select(readers_table.c.id).filter_by(id=notice.reader_id)
    if await tx.scalar(reader.with_for_update(read=True, key_share=True)):
        await tx.execute(outbox.insert().values(**asdict(notice), not_before=not_before))


async def take_due(
    tx: Transaction, now: datetime, busy: set[int], limit: int
) -> list[tuple[Reader, Notice]]:
    """Removes and returns the oldest due notice of each reader who is not `busy`. Broadcasts go
    last, and what falls in a reader's quiet hours is put off until they end.

    A notice leaves the table before it is sent, so that a crash cannot send it twice.
    """
    is_paused = sa.func.coalesce(readers_table.c.paused_until > now, False)
    # No quiet hours last so long, so a later time was set by a fast clock.
    is_due = ~outbox.c.not_before.between(now + timedelta.resolution, now + LONGEST_WAIT)
    oldest = (
        sa.select(sa.func.min(outbox.c.id))
        .join(readers_table)
        .where(is_due, readers.IS_REACHABLE, ~among(outbox.c.reader_id, busy))
        .where(outbox.c.kind.in_(AWAITED) | ~is_paused)
        .where(outbox.c.kind.in_(list(NoticeKind)))  # A newer process may know more kinds.
        .group_by(outbox.c.reader_id)
        .order_by(sa.func.bool_and(outbox.c.kind == NoticeKind.BROADCAST))
        .limit(limit)
    )
    taken = outbox.delete().where(outbox.c.id.in_(oldest))
    rows = await tx.execute(taken.returning(*(outbox.c[field.name] for field in fields(Notice))))
    notices = {row[0]: Notice(row[0], NoticeKind(row[1]), *row[2:]) for row in rows}
    due = []
    for reader in await readers.among_ids(tx, notices.keys()) if notices else ():
        notice, welcome_from = notices[reader.id], reader.notifications.after_quiet_hours(now)
        if notice.kind in AWAITED or welcome_from <= now:
            due.append((reader, notice))
        else:
            await put(tx, notice, welcome_from)
    return due


async def drop_waiting(tx: Transaction) -> None:
    """A channel's request stays, since nothing else would ask for its approval."""
    await tx.execute(outbox.delete().where(outbox.c.kind != NoticeKind.CHANNEL_REQUEST))


async def waiting(tx: Transaction) -> int:
    return (await tx.execute(sa.select(sa.func.count(outbox.c.id)))).scalar_one()
