"""What can go wrong with Postgres, done to one test's database only."""

from contextlib import asynccontextmanager, closing

from winnow.db.lock_session import LockSession

_DROP_OTHERS = """
    SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid()"""
_FULL_DISK = """
    CREATE OR REPLACE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END $$"""


@asynccontextmanager
async def own_session(database):
    with closing(LockSession(await database.open_connection())) as session:
        yield session


async def drop_connections(database):
    """All that a client sees of a restart."""
    async with own_session(database) as session:
        await session.fetch(_DROP_OTHERS)


@asynccontextmanager
async def full_disk(database, table):
    """Writes to the table fail as they do when it cannot grow."""
    async with own_session(database) as session:
        await session.fetch(_FULL_DISK)
        await session.fetch(
            f"CREATE TRIGGER full_disk BEFORE INSERT OR UPDATE ON {table} "
            "EXECUTE FUNCTION full_disk()"
        )
        yield
        await session.fetch(f"DROP TRIGGER full_disk ON {table}")
