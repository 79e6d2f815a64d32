"""The log of what readers were shown and did. Rows are added, never changed."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from operator import attrgetter

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import distinct_on

from winnow.db.columns import among
from winnow.db.database import Transaction
from winnow.db.tables import bans, events, posts, readers, sources
from winnow.domain.events import ANSWERS, NARROWING, UNDOING, Action, Event
from winnow.domain.preferences import Preferences
from winnow.domain.sources import Visibility

_NAMES = [field.name for field in fields(Event)]
_COLUMNS = [events.c[name] for name in _NAMES]
_VALUES = attrgetter(*_NAMES)
# By id and not by time: a reader's updates are handled one by one, but a clock can be set back.
IN_ORDER = sa.select(*_COLUMNS).order_by(events.c.id)
IS_COUNTED = events.c.reader_id.not_in(
    sa.select(readers.c.id).join(bans, bans.c.telegram_id == readers.c.telegram_id)
)
"""A banned reader's events count for nothing but their own export."""
_APPEND = events.insert()
_LAST_ANSWER = (
    sa.select(events.c.action)
    .filter_by(reader_id=sa.bindparam("reader"), post_id=sa.bindparam("post"))
    .where(events.c.action.in_(ANSWERS))
    .order_by(events.c.id.desc())
)


async def append(tx: Transaction, new: Sequence[Event]) -> None:
    if new:
        rows = [dict(zip(_NAMES, _VALUES(event), strict=True)) for event in new]
        await tx.execute(_APPEND, rows)


async def append_many(tx: Transaction, new: Iterable[Event]) -> None:
    """By COPY, for imports. The transaction must already have run a statement."""
    driver = (await tx.get_raw_connection()).driver_connection
    assert driver is not None
    await driver.copy_records_to_table(events.name, records=map(_VALUES, new), columns=_NAMES)


async def read(tx: Transaction, *conditions: sa.ColumnElement[bool]) -> list[Event]:
    """Events in the order in which they happened."""
    return [Event(*row) for row in await tx.execute(IN_ORDER.where(*conditions))]


async def chronological(tx: Transaction) -> list[Event]:
    """The counted events by time. One that a fast clock dated after its reader's next takes that
    one's time; an imported reader's are as their file dated them."""
    next_earliest = sa.func.min(events.c.time).over(
        partition_by=events.c.reader_id, order_by=events.c.id.desc()
    )
    time = sa.case((readers.c.dataset_id.is_(None), next_earliest), else_=events.c.time)
    columns = (time if column is events.c.time else column for column in _COLUMNS)
    query = sa.select(*columns).join_from(events, readers).where(IS_COUNTED)
    return [Event(*row) for row in await tx.execute(query.order_by(time, events.c.id))]


async def of_readers(tx: Transaction, reader_ids: Sequence[int]) -> list[Event]:
    return await read(tx, among(events.c.reader_id, reader_ids))


async def answers_to(tx: Transaction, post_ids: Sequence[int]) -> list[Event]:
    is_answer = events.c.action.in_(ANSWERS)
    return await read(tx, among(events.c.post_id, post_ids), is_answer, IS_COUNTED)


async def preferences(tx: Transaction, reader_id: int) -> Preferences:
    current = Preferences()
    is_preference = events.c.post_id.is_(None) | events.c.source_id.is_not(None)
    for event in await read(tx, events.c.reader_id == reader_id, is_preference):
        current.apply(event)
    return current


async def last_answer(tx: Transaction, reader_id: int, post_id: int) -> Action | None:
    return (await tx.execute(_LAST_ANSWER, {"reader": reader_id, "post": post_id})).scalar()


async def stands(tx: Transaction, reader_id: int, post_id: int, action: Action) -> bool:
    """Whether the reader has done this to the post, and not taken it back."""
    query = sa.select(events.c.id).filter_by(reader_id=reader_id, post_id=post_id)
    return bool(await tx.scalar(query.where(unsuperseded(action, UNDOING[action], "post_id"))))


async def narrowed_since_showing(tx: Transaction, reader_id: int, post_id: int) -> bool:
    """Whether the reader has muted anything, or changed languages, since this post's card."""
    own = sa.select(events.c.id).filter_by(reader_id=reader_id)
    showings = own.filter_by(post_id=post_id, action=Action.SHOWN).correlate(None)
    shown = showings.order_by(events.c.id.desc()).limit(1)
    later = own.where(events.c.action.in_(NARROWING), events.c.id > shown.scalar_subquery())
    return await tx.scalar(later.limit(1)) is not None


async def domains_ever_muted(tx: Transaction, reader_id: int) -> list[str]:
    query = sa.select(events.c.text).filter_by(reader_id=reader_id, action=Action.MUTE_DOMAIN)
    return list(await tx.scalars(query.distinct()))


async def count_answers(tx: Transaction, *, after: int, up_to: int) -> int:
    """Counts those that models learn from with an id above `after`, and stops at `up_to`."""
    answers = (
        sa.select(events.c.id)
        .select_from(events.join(posts).join(sources, sources.c.id == posts.c.source_id))
        .where(events.c.id > after, events.c.action.in_(ANSWERS), IS_COUNTED)
        .where(sources.c.audience == Visibility.EVERYONE)
    )
    query = sa.select(sa.func.count()).select_from(answers.limit(up_to).subquery())
    return (await tx.execute(query)).scalar_one()


def unsuperseded(action: Action, undoing: Action, about: str) -> sa.ColumnElement[bool]:
    """The event is `action`, and its reader's last such word on what the column `about` names."""
    later = events.alias("later")
    superseded = sa.exists().where(
        later.c[about] == events.c[about],
        later.c.reader_id == events.c.reader_id,
        later.c.action.in_([action, undoing]),
        later.c.id > events.c.id,
    )
    return sa.and_(events.c[about].is_not(None), events.c.action == action, ~superseded)


def standing_answers(*conditions: sa.ColumnElement[bool]) -> sa.Subquery:
    """Each reader's last answer to each post, unless it was to take the rating back."""
    last = (
        sa.select(*events.c["reader_id", "post_id", "action", "time"])
        .where(events.c.action.in_(ANSWERS), *conditions)
        .ext(distinct_on(events.c.reader_id, events.c.post_id))
        .order_by(events.c.reader_id, events.c.post_id, events.c.id.desc())
        .subquery()
    )
    return sa.select(last).where(last.c.action != Action.UNRATE).subquery("answers")


def subscriptions() -> sa.Subquery:
    """The (reader_id, source_id) pairs whose last word is a subscription."""
    return (
        sa.select(events.c.reader_id, events.c.source_id)
        .where(unsuperseded(Action.SUBSCRIBE, Action.UNSUBSCRIBE, "source_id"))
        .subquery("subscriptions")
    )


async def is_subscribed(tx: Transaction, reader_id: int, source_id: int) -> bool:
    query = sa.select(subscriptions()).filter_by(reader_id=reader_id, source_id=source_id)
    return (await tx.execute(query)).first() is not None
