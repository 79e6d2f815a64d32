import asyncio

import pytest
import sqlalchemy as sa

from domain.errors import WinnowError
from storage.database import Lock, connect
from storage.schema import migrate
from storage.tables import metadata

DEFINITIONS = """
    SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint
    WHERE connamespace = 'public'::regnamespace AND conname NOT LIKE 'alembic%'
    UNION SELECT indexdef FROM pg_indexes
    WHERE schemaname = 'public' AND tablename NOT LIKE 'alembic%'
    UNION SELECT concat_ws(' ', table_name, column_name, udt_name, character_maximum_length,
                           is_nullable, is_identity, column_default)
    FROM information_schema.columns
    WHERE table_schema = 'public' AND table_name NOT LIKE 'alembic%'
"""


async def test_migrations_build_exactly_the_tables(database, new_database_url):
    async with database.transaction() as tx:
        migrated = set(await tx.scalars(sa.text(DEFINITIONS)))
    async with connect(await new_database_url("template0")) as empty, empty.transaction() as tx:
        await tx.execute(sa.text("CREATE EXTENSION vector"))
        await tx.run_sync(metadata.create_all)
        assert migrated == set(await tx.scalars(sa.text(DEFINITIONS)))


async def test_two_processes_may_migrate_at_once(new_database_url):
    async with connect(await new_database_url("template0")) as database:
        await asyncio.gather(migrate(database), migrate(database))
        async with database.transaction() as tx:
            assert await tx.scalar(sa.text("SELECT count(*) FROM alembic_version")) == 1


async def test_a_newer_schema_is_refused(database):
    async with database.transaction() as tx:
        await tx.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(WinnowError, match=r"newer Winnow \(schema 9999\)"):
        await migrate(database)


async def test_a_role_that_lacks_rights_is_told_what_to_do(new_database_url):
    url = await new_database_url("template0")
    async with connect(url) as admin:
        async with admin.transaction() as tx:
            await tx.execute(sa.text("CREATE ROLE modest LOGIN"))
        async with connect(url.replace("//winnow@", "//modest@")) as modest:
            with pytest.raises(WinnowError, match="CREATE EXTENSION vector"):
                await migrate(modest)
            async with admin.transaction() as tx:
                await tx.execute(sa.text("CREATE EXTENSION vector"))
            with pytest.raises(WinnowError, match=r"owned by its user.*permission denied"):
                await migrate(modest)


@pytest.mark.parametrize("scheme", ["postgres", "postgresql+asyncpg", "postgresql+psycopg"])
async def test_usual_spellings_of_the_url_connect(new_database_url, scheme):
    url = (await new_database_url()).replace("postgresql", scheme, 1).replace("sslmode=", "ssl=")
    async with connect(f"{url}\r") as database, database.transaction() as tx:
        assert await tx.scalar(sa.select(1)) == 1


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://user:hunter2/x@127.0.0.1/db",
        "postgresql://user:hunter2#x@127.0.0.1/db",
        "postgresql://user:[hunter2]@127.0.0.1/db",
        "postgresql://user:hunter2@/db?host=/no/such/folder",
        "mysql://user:hunter2@127.0.0.1/db",
        "host=127.0.0.1 password=hunter2",
    ],
)
async def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(WinnowError) as failure:
        async with connect(url):
            pass
    assert "hunter2" not in str(failure.value)


async def test_a_lock_is_claimed_by_one_at_a_time(database):
    async with database.claim(Lock.BOT) as first, database.claim(Lock.BOT) as second:
        assert (first, second) == (True, False)
