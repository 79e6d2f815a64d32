"""Who reads and what they like, as lists and charts need it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa

from winnow.db.accounts.readers import IS_BANNED
from winnow.db.columns import among
from winnow.db.content.sources import is_readable_by
from winnow.db.database import Query, Transaction
from winnow.db.interactions.events import IS_COUNTED, standing_answers
from winnow.db.tables import cards, events, posts, readers, sources
from winnow.domain.events import DISLIKES, RECOMMENDED, Action

_IS_REAL = readers.c.telegram_id.is_not(None)


class RatingCounts(NamedTuple):
    likes: int = 0
    dislikes: int = 0

    @property
    def like_rate(self) -> float | None:
        return self.likes / sum(self) if any(self) else None


@dataclass(frozen=True, slots=True)
class DailyActivity:
    """How many readers answered cards on one day, and how."""

    days_ago: int
    readers: int
    ratings: RatingCounts


def _ratings(action: sa.ColumnElement[Any]) -> tuple[sa.ColumnElement[int], ...]:
    count = sa.func.count()
    return count.filter(action == Action.LIKE), count.filter(action.in_(DISLIKES))


def _periods(since: Any, until: Any, length: timedelta) -> sa.ColumnElement[int]:
    seconds = sa.extract("epoch", until - since)
    return sa.cast(sa.func.floor(sa.cast(seconds, sa.Double) / length.total_seconds()), sa.Integer)


async def _by(
    tx: Transaction, key: sa.ColumnElement[Any], answers: sa.Subquery, joined: sa.FromClause
) -> dict[Any, RatingCounts]:
    query = sa.select(key.label("key"), *_ratings(answers.c.action)).select_from(joined)
    return {row[0]: RatingCounts(*row[1:]) for row in await tx.execute(query.group_by("key"))}


async def by_source(
    tx: Transaction, source_ids: Iterable[int], reader_id: int | None
) -> dict[int, RatingCounts]:
    """One reader's ratings, or with None everybody's."""
    of_sources = sa.select(posts.c.id).where(among(posts.c.source_id, source_ids))
    whose = IS_COUNTED if reader_id is None else events.c.reader_id == reader_id
    answers = standing_answers(events.c.post_id.in_(of_sources), whose)
    return await _by(tx, posts.c.source_id, answers, answers.join(posts))


async def by_reader(tx: Transaction, reader_ids: Iterable[int]) -> dict[int, RatingCounts]:
    answers = standing_answers(among(events.c.reader_id, reader_ids))
    return await _by(tx, answers.c.reader_id, answers, answers)


async def by_interest(tx: Transaction, reader_id: int) -> dict[str | None, RatingCounts]:
    """By the interest that each card was shown for."""
    answers = standing_answers(events.c.reader_id == reader_id)
    is_its_card = (cards.c.reader_id == reader_id) & (cards.c.post_id == answers.c.post_id)
    return await _by(tx, cards.c.interest, answers, answers.join(cards, is_its_card))


async def by_week(
    tx: Transaction, reader_id: int, now: datetime, weeks: int
) -> dict[int, RatingCounts]:
    """By how many weeks ago."""
    week = timedelta(weeks=1)
    is_recent = (events.c.time > now - weeks * week) & events.c.context.in_(RECOMMENDED)
    answers = standing_answers(events.c.reader_id == reader_id, is_recent)
    return await _by(tx, _periods(answers.c.time, now, week), answers, answers)


async def spared(tx: Transaction, reader_id: int, since: datetime) -> tuple[int, int]:
    """How many posts have come for the reader since then, and how many of those they were shown."""
    arrived = sa.select(sa.func.count()).join_from(posts, sources)
    arrived = arrived.where(posts.c.stored_at >= since, is_readable_by(reader_id))
    shown = arrived.where(posts.c.id.in_(sa.select(cards.c.post_id).filter_by(reader_id=reader_id)))
    total, seen = (await tx.execute(sa.select(arrived.label("a"), shown.label("b")))).one()
    return total, seen


async def last_seen(tx: Transaction) -> dict[int, datetime]:
    """When each reader last had a card, or else joined. The latest come first."""
    last_card = (
        sa.select(events.c.time)
        .where(events.c.reader_id == readers.c.id, events.c.action == Action.SHOWN)
        .order_by(events.c.time.desc())
        .limit(1)
    )
    seen = sa.func.coalesce(last_card.scalar_subquery(), readers.c.joined_at).label("seen")
    query = sa.select(readers.c.id, seen).where(_IS_REAL).order_by(seen.desc(), readers.c.id)
    return dict((await tx.execute(query)).all())


async def daily(tx: Transaction, now: datetime, days: int) -> list[DailyActivity]:
    """A reader counts on a day when they answered a card."""
    real = sa.select(readers.c.id).where(_IS_REAL, ~IS_BANNED)
    answers = standing_answers(events.c.time > now - timedelta(days), events.c.reader_id.in_(real))
    day = _periods(answers.c.time, now, timedelta(days=1)).label("day")
    query: Query = sa.select(
        day, sa.func.count(answers.c.reader_id.distinct()), *_ratings(answers.c.action)
    )
    rows = await tx.execute(query.group_by("day"))
    return [DailyActivity(row[0], row[1], RatingCounts(*row[2:])) for row in rows]


async def retention(tx: Transaction, now: datetime, weeks: int) -> dict[int, float]:
    """For each week after joining: of those who have lived through it, who answered in it."""
    numbers = sa.select(sa.func.generate_series(0, weeks - 1).label("week")).subquery()
    week = numbers.c.week
    start = readers.c.joined_at + week * sa.literal_column("interval '7 days'")
    end = start + timedelta(weeks=1)
    answered = sa.exists().where(
        events.c.reader_id == readers.c.id,
        events.c.time.between(start, end),
        events.c.action.in_([Action.LIKE, Action.SKIP, *DISLIKES]),
    )
    query = sa.select(week, sa.func.avg(sa.cast(answered, sa.Integer))).join_from(
        readers, numbers, sa.true()
    )
    rows = await tx.execute(query.where(_IS_REAL, end <= now).group_by(week).order_by(week))
    return {number: float(share) for number, share in rows}
