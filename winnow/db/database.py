import re
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from enum import IntEnum
from functools import partial
from typing import Any

import asyncpg
import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from winnow.db.columns import hash_key
from winnow.domain.errors import WinnowError

Transaction = AsyncConnection
Query = sa.Select[*tuple[Any, ...]]
"""A query whose rows are unpacked into a record, in the order of its fields."""

CONNECT_SECONDS = 10


class Lock(IntEnum):
    """Postgres advisory locks. The high bits spell "winn", to keep clear of other programs'."""

    MIGRATION = 0x77696E6E_01
    BOT = 0x77696E6E_02
    SOURCES = 0x77696E6E_03
    IMPORT = 0x77696E6E_04
    TRAINING = 0x77696E6E_05
    SEARCH_INDEX = 0x77696E6E_06
    OUTBOX = 0x77696E6E_10
    JOB = 0x77696E6E_11
    CHAT = 0x77696E6E_12

    def of(self, subject: object) -> int:
        """The key of one lock in a family, such as one job's."""
        return int.from_bytes(hash_key(self.name, str(subject))[:8], signed=True)


class Database:
    """A pool of connections to Postgres, which gives out transactions."""

    def __init__(self, engine: AsyncEngine, url: str) -> None:
        self.url = url
        """For a child process to connect by. It may hold a password."""
        self._engine = engine
        self._snapshots = engine.execution_options(isolation_level="REPEATABLE READ")

    def transaction(self) -> AbstractAsyncContextManager[Transaction]:
        """Commits when the block ends, and rolls back if it raises."""
        return self._engine.begin()

    def snapshot(self) -> AbstractAsyncContextManager[Transaction]:
        """A transaction in which every query sees the same moment."""
        return self._snapshots.begin()

    def autocommit(self) -> AbstractAsyncContextManager[Transaction]:
        """For the few statements that refuse to run in a transaction."""
        return self._engine.execution_options(isolation_level="AUTOCOMMIT").begin()

    async def open_connection(self) -> asyncpg.Connection:
        """One outside the pool, which the caller closes."""
        return await _open_connection(self.url)

    @asynccontextmanager
    async def claim(self, lock: Lock) -> AsyncIterator[bool]:
        """Holds `lock` for the block, or yields False if another process has it."""
        async with self._engine.connect() as connection:
            try:
                claimed = await connection.scalar(
                    sa.select(sa.func.pg_try_advisory_lock(_key(lock)))
                )
                await connection.commit()
                yield bool(claimed)
            finally:
                await connection.invalidate()


async def lock_until_commit(tx: Transaction, lock: Lock) -> None:
    await tx.execute(sa.select(sa.func.pg_advisory_xact_lock(_key(lock))))


async def plan_afresh(tx: Transaction) -> None:
    """For queries whose best plan depends on their parameters, which a prepared plan ignores."""
    await tx.execute(sa.text("SET LOCAL plan_cache_mode = force_custom_plan"))


def _key(lock: Lock) -> sa.ColumnElement[int]:
    return sa.literal(lock.value, sa.BigInteger)


def _for_asyncpg(url: str) -> str:
    url = re.sub(r"^postgresql\+\w+", "postgresql", url)
    # asyncpg would hand this one to the server, which does not know it. We have a time-out anyway.
    url = re.sub(r"(?<=[?&])connect_timeout=\d+&?", "", url).rstrip("?&")
    return re.sub(r"(?<=[?&])ssl=", "sslmode=", url)


async def _open_connection(dsn: str) -> asyncpg.Connection:
    try:
        connection = await asyncpg.connect(dsn, timeout=CONNECT_SECONDS)
    except (OSError, asyncpg.PostgresError) as error:
        # Or a missing socket would pass for any missing file, and a refusal for a wrong query.
        raise ConnectionError(str(error) or "it did not answer") from error
    try:
        # Compiling a plan costs more than any of our queries takes to run.
        await connection.execute("SET jit = off")
    except BaseException:
        connection.terminate()
        raise
    return connection


@asynccontextmanager
async def connect(url: str) -> AsyncIterator[Database]:
    """Opens a pool on a libpq-style URL, and fails at once if the server cannot be used."""
    # asyncpg reads the URL itself: it knows libpq's options, such as sslmode.
    dsn = _for_asyncpg(url.strip())
    try:
        await (await _open_connection(dsn)).close()
    except (OSError, asyncpg.PostgresError, asyncpg.ClientConfigurationError) as error:
        raise WinnowError(f"Cannot connect to Postgres: {error}") from None
    except (ValueError, IndexError, OverflowError, asyncpg.InterfaceError):
        # These quote the piece of the URL that they stumbled on, which is often the password.
        raise WinnowError(
            "WINNOW_DATABASE_URL should look like "
            "postgresql://user:password@host:5432/database?sslmode=require, "
            "with any @ : / ? # % in the password percent-encoded."
        ) from None

    engine = create_async_engine(
        "postgresql+asyncpg://",
        async_creator=partial(_open_connection, dsn),
        pool_size=10,
        # Parameters hold readers' text and private addresses, which must stay out of the log.
        hide_parameters=True,
    )
    try:
        yield Database(engine, dsn)
    finally:
        await engine.dispose()
