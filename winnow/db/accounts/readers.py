from collections.abc import Collection
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from winnow.db.accounts import revocations
from winnow.db.columns import among
from winnow.db.database import Transaction
from winnow.db.tables import bans, readers
from winnow.domain.notifications import NotificationSchedule


@dataclass(frozen=True, slots=True)
class Reader:
    """A Telegram user who has been admitted, with their settings."""

    id: int
    telegram_id: int
    name: str
    telegram_language: str
    chosen_language: str | None
    is_owner: bool
    has_blocked_bot: bool
    replaces_cards: bool
    awaiting: str | None
    """The question that the reader's next plain message answers."""
    joined_at: datetime
    is_banned: bool
    notifications: NotificationSchedule

    @property
    def language(self) -> str:
        return self.chosen_language or self.telegram_language


IS_BANNED = sa.exists().where(bans.c.telegram_id == readers.c.telegram_id)
IS_REACHABLE = readers.c.telegram_id.is_not(None) & ~readers.c.has_blocked_bot & ~IS_BANNED

_OWN = [field.name for field in fields(Reader) if field.name in readers.c]
_NOTIFICATIONS = [field.name for field in fields(NotificationSchedule)]
_READERS = sa.select(
    *(readers.c[name] for name in _OWN + _NOTIFICATIONS), IS_BANNED.label("is_banned")
)
_BY_TELEGRAM_ID = _READERS.where(readers.c.telegram_id == sa.bindparam("telegram_id"))


async def where(tx: Transaction, *conditions: sa.ColumnElement[bool]) -> list[Reader]:
    return _readers(await tx.execute(_READERS.where(*conditions).order_by(readers.c.id)))


def _readers(rows: sa.Result[*tuple[Any, ...]]) -> list[Reader]:
    return [
        Reader(
            **{name: row[name] for name in _OWN},
            is_banned=row["is_banned"],
            notifications=NotificationSchedule(**{name: row[name] for name in _NOTIFICATIONS}),
        )
        for row in rows.mappings()
    ]


async def find(tx: Transaction, telegram_id: int) -> Reader | None:
    rows = await tx.execute(_BY_TELEGRAM_ID, {"telegram_id": telegram_id})
    return next(iter(_readers(rows)), None)


async def get(tx: Transaction, reader_id: int) -> Reader:
    (reader,) = await where(tx, readers.c.id == reader_id)
    return reader


async def among_ids(tx: Transaction, reader_ids: Collection[int]) -> list[Reader]:
    return await where(tx, among(readers.c.id, reader_ids), readers.c.telegram_id.is_not(None))


async def admit(
    tx: Transaction, telegram_id: int, language: str, now: datetime, name: str = ""
) -> Reader:
    """Creates the reader, or notes that a known one is back and how Telegram now presents them."""
    seen = {"telegram_language": language, "name": name, "has_blocked_bot": False}
    # A restore cannot name whom it bans among those that its backup does not know.
    if await revocations.stands(tx, revocations.of_ban(telegram_id)):
        await set_banned(tx, telegram_id, True)
    statement = (
        insert(readers)
        .values(telegram_id=telegram_id, joined_at=now, **seen)
        .on_conflict_do_update(index_elements=[readers.c.telegram_id], set_=seen)
    )
    return await get(tx, (await tx.execute(statement.returning(readers.c.id))).scalar_one())


async def _set(tx: Transaction, reader_id: int, **values: object) -> None:
    await tx.execute(readers.update().filter_by(id=reader_id).values(values))


async def make_owner(tx: Transaction, reader_id: int) -> None:
    await _set(tx, reader_id, is_owner=True)


async def set_awaiting(tx: Transaction, reader_id: int, question: str | None) -> None:
    await _set(tx, reader_id, awaiting=question)


async def choose_language(tx: Transaction, reader_id: int, language: str | None) -> None:
    await _set(tx, reader_id, chosen_language=language)


async def set_replaces_cards(tx: Transaction, reader_id: int, replaces: bool) -> None:
    await _set(tx, reader_id, replaces_cards=replaces)


async def set_notifications(
    tx: Transaction, reader_id: int, schedule: NotificationSchedule, now: datetime
) -> None:
    await _set(tx, reader_id, **asdict(schedule), digest_due_at=schedule.next_digest(now))


async def set_blocked_bot(tx: Transaction, telegram_id: int, blocked: bool) -> None:
    await tx.execute(
        readers.update().where(readers.c.telegram_id == telegram_id).values(has_blocked_bot=blocked)
    )


async def set_banned(tx: Transaction, telegram_id: int, banned: bool) -> None:
    """A ban is kept apart from the reader, so that it outlasts their erasure."""
    if banned:
        await tx.execute(insert(bans).values(telegram_id=telegram_id).on_conflict_do_nothing())
    else:
        await tx.execute(bans.delete().filter_by(telegram_id=telegram_id))


async def admins(tx: Transaction, admin_ids: Collection[int]) -> list[Reader]:
    """The owner, and those of the configured admins who have started the bot."""
    return await where(tx, readers.c.is_owner | among(readers.c.telegram_id, admin_ids))
