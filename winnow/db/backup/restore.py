"""Puts a backup in place of a database's contents, in one transaction.

The migrations build the tables as they were, and the backup gives only their rows. The search
index is left to its job.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, closing
from pathlib import Path

import sqlalchemy as sa

from winnow.db import schema
from winnow.db.accounts.revocations import Revocation
from winnow.db.backup import backup_file, carry_over
from winnow.db.backup.backup_file import LastId, Rows
from winnow.db.database import Database, Lock, Transaction, lock_until_commit
from winnow.domain.clock import Clock
from winnow.domain.errors import WinnowError

log = logging.getLogger(__name__)

GRACE_TENTHS = 20  # A connection that has just been closed is still listed for a moment.

_OTHER_SESSIONS = """
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = session_user AND pid != pg_backend_pid()"""
_TABLES = "SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = current_schema()"
_FOREIGN_KEYS = """
    SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid)
    FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY(CAST(:tables AS text[])::regclass[])
    ORDER BY oid"""
_TRANSACTION_IDS = """
    SELECT quote_ident(table_name), quote_ident(column_name) FROM information_schema.columns
    WHERE table_schema = current_schema() AND udt_name = 'xid8'"""


async def restore(
    database: Database,
    path: Path,
    revoked: Sequence[Revocation],
    before_replacing: Callable[[], Awaitable[None]],
    clock: Clock,
) -> None:
    """`before_replacing` is called if the database holds any data, and may refuse by raising."""
    revision = backup_file.verify(path)
    schema.require_known(revision, str(path))
    async with database.transaction() as tx:
        await tx.execute(sa.text("SET LOCAL statement_timeout = 0"))
        await lock_until_commit(tx, Lock.MIGRATION)  # Whoever starts from now on waits for us.
        await _require_solitude(tx)
        present = await carry_over.read(tx)
        if await schema.revision_of(tx):
            if await _holds_data(tx):
                await before_replacing()
            await tx.execute(sa.text(f"DROP TABLE alembic_version, {', '.join(await _tables(tx))}"))
        await schema.upgrade(tx, revision)
        await _load(tx, path)
        await schema.upgrade(tx)
        await carry_over.apply(tx, present, revoked, clock())
        await tx.execute(sa.text(f"ANALYZE {', '.join(await _tables(tx))}"))


async def _require_solitude(tx: Transaction) -> None:
    for _ in range(GRACE_TENTHS):
        if not await tx.scalar(sa.text(_OTHER_SESSIONS)):
            return
        await asyncio.sleep(0.1)
        await tx.execute(sa.select(sa.func.pg_stat_clear_snapshot()))
    raise WinnowError(
        "The database is in use. Stop the bot, the worker and any other program that connects as "
        "Winnow's user, and try again."
    )


async def _tables(tx: Transaction) -> list[str]:
    return [name for name in await tx.scalars(sa.text(_TABLES)) if name != "alembic_version"]


async def _holds_data(tx: Transaction) -> bool:
    anywhere = " OR ".join(f"EXISTS (SELECT FROM {table})" for table in await _tables(tx))
    return bool(await tx.scalar(sa.text(f"SELECT {anywhere}")))


async def _load(tx: Transaction, path: Path) -> None:
    tables = await _tables(tx)
    driver = (await tx.get_raw_connection()).driver_connection
    assert driver is not None
    async with _foreign_keys_checked_last(tx, tables):
        with closing(backup_file.contents(path)) as contents:
            for part in contents:
                match part:
                    case Rows(table, columns, data) if table in tables:
                        await driver.copy_to_table(table, columns=columns, source=memoryview(data))
                    case Rows(table) if table != "alembic_version":
                        log.warning("Leaving out rows of %s, which is not Winnow's table", table)
                    case LastId(sequence, value):
                        await driver.execute("SELECT setval(to_regclass($1), $2)", sequence, value)
        await _adopt_rows(tx)


@asynccontextmanager
async def _foreign_keys_checked_last(tx: Transaction, tables: list[str]) -> AsyncIterator[None]:
    keys = (await tx.execute(sa.text(_FOREIGN_KEYS), {"tables": tables})).all()
    for table, name, _ in keys:
        await tx.execute(sa.text(f"ALTER TABLE {table} DROP CONSTRAINT {name}"))
    yield
    for table, name, definition in keys:
        await tx.execute(sa.text(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}"))


async def _adopt_rows(tx: Transaction) -> None:
    """Another server's transaction ids may lie ahead of ours, and would one day pass for news.
    Unlike an UPDATE, this leaves no dead copy of each row."""
    for table, column in await tx.execute(sa.text(_TRANSACTION_IDS)):
        rewrite = f"ALTER TABLE {table} ALTER {column} TYPE xid8 USING pg_current_xact_id()"
        await tx.execute(sa.text(rewrite))
