"""What a restore must not undo: erasures, bans and their lifting, and the use of invites.

Each is kept as a hash, both in a table and in a file beside the database. A restore reads the
file, the table that it replaces, and the backup's own, so any one of them is enough.
"""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from winnow.db.columns import hash_key
from winnow.db.database import Transaction
from winnow.db.tables import revocations
from winnow.domain.errors import WinnowError

log = logging.getLogger(__name__)

FILE_NAME = "revocations.log"


class Revocation(NamedTuple):
    """An erasure, a ban or a used invitation, known by its hash."""

    digest: bytes
    stands: bool
    """False once a ban is lifted."""
    time: datetime


def of_account(telegram_id: int, joined_at: datetime) -> bytes:
    """The time is known only to a backup, and tells the erased account from a later one."""
    return hash_key("account", str(telegram_id), f"{joined_at.timestamp():.6f}")


def of_ban(telegram_id: int) -> bytes:
    return hash_key("ban", str(telegram_id))


@dataclass(frozen=True)
class RevocationLog:
    """Records revocations both in the database and in a file in `folder`."""

    folder: Path

    async def record(self, tx: Transaction, revocation: Revocation) -> None:
        await store(tx, [revocation])
        try:
            self._append(revocation)
        except OSError as error:  # The ban or the erasure itself must not fail for that.
            log.error("Cannot write %s: %s", self.folder / FILE_NAME, error.strerror)

    def read(self) -> list[Revocation]:
        """Oldest first. A line that a crash cut short is skipped."""
        path = self.folder / FILE_NAME
        try:
            lines = path.read_text(errors="replace").splitlines() if path.exists() else []
        except OSError as error:
            raise WinnowError(f"Cannot read {path}: {error.strerror}") from None
        return list(filter(None, map(_parsed, lines)))

    def _append(self, revocation: Revocation) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        key, stands, time = revocation
        with (self.folder / FILE_NAME).open("a") as file:
            file.write(f"\n{time.isoformat()} {key.hex()} {stands:d}")
            file.flush()
            os.fsync(file.fileno())


def _parsed(line: str) -> Revocation | None:
    try:
        time, key, stands = line.split()
        return Revocation(bytes.fromhex(key), bool(int(stands)), datetime.fromisoformat(time))
    except ValueError:
        return None


async def store(tx: Transaction, new: Iterable[Revocation]) -> None:
    """Each takes the place of any earlier word on its subject."""
    statement = insert(revocations)
    latest = {name: statement.excluded[name] for name in ("stands", "time")}
    if rows := [revocation._asdict() for revocation in {one.digest: one for one in new}.values()]:
        await tx.execute(
            statement.on_conflict_do_update(revocations.primary_key, set_=latest), rows
        )


async def stored(tx: Transaction) -> list[Revocation]:
    """None in a database from before the table."""
    if await tx.scalar(sa.select(sa.func.to_regclass(revocations.name).is_(None))):
        return []
    return [Revocation(*row) for row in await tx.execute(revocations.select())]


async def stands(tx: Transaction, key: bytes) -> bool:
    return bool(await tx.scalar(sa.select(revocations.c.stands).filter_by(digest=key)))
