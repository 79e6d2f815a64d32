"""Brings a restored database up to what has happened in Telegram since its backup."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from winnow.db import tables
from winnow.db.accounts import erasure, readers, revocations
from winnow.db.accounts.revocations import Revocation
from winnow.db.columns import among
from winnow.db.database import Transaction
from winnow.db.interactions import digests
from winnow.db.operations import outbox

# Buttons that were sent since the backup name rows by id, so no id may be given out again. If the
# database is lost, so is its last id; these tables then go on from a number that time has passed.
_IDS_BY_TIME = ("cards", "drafts", "posts", "readers", "broadcasts")
_IDS_SINCE, _ID_EVERY = datetime(2026, 1, 1, tzinfo=UTC), timedelta(milliseconds=100)
SOURCE_IDS_SKIPPED = 10_000  # They index arrays, and so must stay small.

_LAST_IDS = """
    SELECT sequencename, coalesce(last_value, 0) FROM pg_sequences
    WHERE schemaname = current_schema()"""


@dataclass(frozen=True)
class Present:
    """What is kept of the database that a backup replaces."""

    last_ids: dict[str, int]
    revoked: list[Revocation]


async def read(tx: Transaction) -> Present:
    return Present(await _last_ids(tx), await revocations.stored(tx))


async def apply(
    tx: Transaction, present: Present, logged: Sequence[Revocation], now: datetime
) -> None:
    known = [*await revocations.stored(tx), *present.revoked, *logged]
    await revocations.store(tx, sorted(known, key=lambda revocation: revocation.time))
    await _revoke_again(tx, now)
    await _skip_ids(tx, present, now)
    # The bot may have sent these since the backup.
    await outbox.drop_waiting(tx)
    await digests.skip_due(tx, now)


async def _revoke_again(tx: Transaction, now: datetime) -> None:
    stands = {one.digest: one.stands for one in await revocations.stored(tx)}
    await tx.execute(tables.invites.delete().where(among(tables.invites.c.token_digest, stands)))
    for reader in await readers.where(tx, tables.readers.c.telegram_id.is_not(None)):
        is_banned = stands.get(revocations.of_ban(reader.telegram_id), reader.is_banned)
        await erasure.set_banned(tx, reader, is_banned, now)
        if revocations.of_account(reader.telegram_id, reader.joined_at) in stands:
            await erasure.erase(tx, reader.id, now)
            await tx.execute(tables.inbox.delete().filter_by(chat_id=reader.telegram_id))
    for telegram_id in (await tx.scalars(sa.select(tables.bans.c.telegram_id))).all():
        if not stands.get(revocations.of_ban(telegram_id), True):
            await readers.set_banned(tx, telegram_id, False)


async def _skip_ids(tx: Transaction, present: Present, now: datetime) -> None:
    for sequence, restored in (await _last_ids(tx)).items():
        table = sequence.removesuffix("_id_seq")
        last = max(
            present.last_ids.get(sequence, 0),
            restored + SOURCE_IDS_SKIPPED * (table == "sources"),
            (now - _IDS_SINCE) // _ID_EVERY if table in _IDS_BY_TIME else 0,
        )
        if last > restored:
            set_last = sa.text("SELECT setval(to_regclass(:sequence), :last)")
            await tx.execute(set_last, {"sequence": sequence, "last": last})


async def _last_ids(tx: Transaction) -> dict[str, int]:
    return dict((await tx.execute(sa.text(_LAST_IDS))).all())
