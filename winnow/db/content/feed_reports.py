"""Readers who added feeds in bulk, and wait to hear once how the first polls went."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from winnow.db.columns import among
from winnow.db.content import feeds as feed_queries
from winnow.db.content.sources import title_for
from winnow.db.database import Query, Transaction
from winnow.db.tables import feed_reports, feeds, sources


@dataclass(frozen=True, slots=True)
class FirstPoll:
    """How the first poll of a newly added feed went."""

    title: str
    fault: str | None
    http_status: int | None


async def request(tx: Transaction, reader_id: int, source_id: int, now: datetime) -> None:
    statement = insert(feed_reports).values(reader_id=reader_id, source_id=source_id, asked_at=now)
    await tx.execute(statement.on_conflict_do_nothing())


async def take_finished(tx: Transaction) -> dict[int, list[FirstPoll]]:
    """By reader, for those whose feeds have all been tried."""
    joined = feed_reports.join(sources).join(feeds)
    untried = feeds.c.fetched_at.is_(None) & feeds.c.fault.is_(None) & feed_queries.is_wanted()
    finished = (
        sa.select(feed_reports.c.reader_id)
        .select_from(joined)
        .group_by(feed_reports.c.reader_id)
        .having(~sa.func.bool_or(untried))
    )
    reader_ids = (await tx.scalars(finished)).all()
    if not reader_ids:
        return {}
    taken = (
        feed_reports.delete()
        .where(among(feed_reports.c.reader_id, reader_ids))
        .returning(feed_reports.c.reader_id, feed_reports.c.source_id)
        .cte()
    )
    title = title_for(taken.c.reader_id)
    query: Query = (
        sa.select(taken.c.reader_id, title, feeds.c.fault, feeds.c.http_status)
        .select_from(taken.join(sources, sources.c.id == taken.c.source_id).join(feeds))
        .where(feed_queries.is_wanted())
        .order_by(title)
    )
    outcomes = defaultdict(list)
    for reader_id, *outcome in await tx.execute(query):
        outcomes[reader_id].append(FirstPoll(*outcome))
    return outcomes
