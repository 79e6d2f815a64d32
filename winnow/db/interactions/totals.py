from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from winnow.db.content.feeds import is_wanted
from winnow.db.database import Query, Transaction
from winnow.db.interactions.events import IS_COUNTED, standing_answers
from winnow.db.tables import events, feeds, posts, readers, sources
from winnow.domain.events import DISLIKES, Action
from winnow.domain.sources import Visibility


@dataclass(frozen=True, slots=True)
class Totals:
    """The counts that /status shows."""

    readers: int
    shared_sources: int
    private_sources: int
    failing_shared: int
    failing_private: int
    posts: int
    posts_today: int
    cards_today: int
    likes_today: int
    dislikes_today: int
    database_bytes: int


def _count(table: sa.FromClause, *conditions: sa.ColumnElement[bool]) -> sa.ScalarSelect[Any]:
    return sa.select(sa.func.count()).select_from(table).where(*conditions).scalar_subquery()


async def read(tx: Transaction, now: datetime) -> Totals:
    """Today is the last 24 hours. Imported readers are left out."""
    today = now - timedelta(days=1)
    is_real = readers.c.telegram_id.is_not(None)
    is_today = (events.c.time > today) & events.c.reader_id.in_(
        sa.select(readers.c.id).where(is_real)
    )
    answers = standing_answers(is_today, IS_COUNTED)
    is_shared = sources.c.audience == Visibility.EVERYONE
    is_private, is_failing = ~is_shared & is_wanted(), feeds.c.fault.is_not(None)
    query: Query = sa.select(
        _count(readers, is_real),
        _count(sources, is_shared),
        _count(sources.join(feeds), is_private),
        _count(sources.join(feeds), is_shared, is_failing),
        _count(sources.join(feeds), is_private, is_failing),
        _count(posts),
        _count(posts, posts.c.stored_at > today),
        _count(events, is_today, events.c.action == Action.SHOWN),
        _count(answers, answers.c.action == Action.LIKE),
        _count(answers, answers.c.action.in_(DISLIKES)),
        sa.func.pg_database_size(sa.func.current_database()),
    )
    return Totals(*(await tx.execute(query)).one())
