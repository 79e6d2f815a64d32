"""The log of what readers were shown and did. Rows are added, never changed."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from operator import attrgetter

import sqlalchemy as sa

from domain.events import ANSWERS, Action, Event
from domain.preferences import Preferences
from storage.columns import among
from storage.database import Transaction
from storage.tables import events

_NAMES = [field.name for field in fields(Event)]
_COLUMNS = [events.c[name] for name in _NAMES]
_VALUES = attrgetter(*_NAMES)


async def append(tx: Transaction, new: Sequence[Event]) -> None:
    if new:
        rows = [dict(zip(_NAMES, _VALUES(event), strict=True)) for event in new]
        await tx.execute(events.insert(), rows)


async def append_many(tx: Transaction, new: Iterable[Event]) -> None:
    """By COPY, for imports. The transaction must already have run a statement."""
    driver = (await tx.get_raw_connection()).driver_connection
    assert driver is not None
    await driver.copy_records_to_table(events.name, records=map(_VALUES, new), columns=_NAMES)


async def read(tx: Transaction, *conditions: sa.ColumnElement[bool]) -> list[Event]:
    """Events in the order in which they happened."""
    query = sa.select(*_COLUMNS).where(*conditions).order_by(events.c.time, events.c.id)
    return [Event(*row) for row in await tx.execute(query)]


async def of_readers(tx: Transaction, reader_ids: Sequence[int]) -> list[Event]:
    return await read(tx, among(events.c.reader_id, reader_ids))


async def about_posts(tx: Transaction, post_ids: Sequence[int]) -> list[Event]:
    return await read(tx, among(events.c.post_id, post_ids))


async def preferences(tx: Transaction, reader_id: int) -> Preferences:
    folded = Preferences()
    is_wish = events.c.post_id.is_(None) | events.c.source_id.is_not(None)
    for event in await read(tx, events.c.reader_id == reader_id, is_wish):
        folded.apply(event)
    return folded


async def last_answer(tx: Transaction, reader_id: int, post_id: int) -> Action | None:
    query = (
        sa.select(events.c.action)
        .where(events.c.reader_id == reader_id, events.c.post_id == post_id)
        .where(events.c.action.in_(ANSWERS))
        .order_by(events.c.id.desc())
        .limit(1)
    )
    return (await tx.execute(query)).scalar()


def subscriptions() -> sa.Subquery:
    """The (reader_id, source_id) pairs whose last word is a subscription."""
    later = events.alias("later")
    superseded = sa.exists().where(
        later.c.source_id == events.c.source_id,
        later.c.reader_id == events.c.reader_id,
        later.c.action.in_([Action.SUBSCRIBE, Action.UNSUBSCRIBE]),
        later.c.id > events.c.id,
    )
    return (
        sa.select(events.c.reader_id, events.c.source_id)
        .where(events.c.source_id.is_not(None), events.c.action == Action.SUBSCRIBE, ~superseded)
        .subquery("subscriptions")
    )


async def is_subscribed(tx: Transaction, reader_id: int, source_id: int) -> bool:
    query = sa.select(subscriptions()).filter_by(reader_id=reader_id, source_id=source_id)
    return (await tx.execute(query)).first() is not None
