import asyncio
import subprocess
import sys

import pytest
import sqlalchemy as sa
from alembic.script import ScriptDirectory

from tests.support.paths import ROOT
from tests.support.rows import definitions
from winnow.db.database import Lock, connect
from winnow.db.schema import migrate, revisions
from winnow.db.tables import metadata
from winnow.domain.errors import WinnowError


async def test_migrations_build_exactly_the_tables(database, new_database_url):
    async with connect(await new_database_url("template0")) as empty, empty.transaction() as tx:
        await tx.execute(sa.text("CREATE EXTENSION vector"))
        await tx.run_sync(metadata.create_all)
    assert await definitions(database.url) == await definitions(empty.url)


def test_the_scripts_are_named_for_their_revisions_in_order():
    newest_first = ScriptDirectory(ROOT / "migrations").walk_revisions()
    assert [script.revision for script in newest_first] == revisions()[::-1]


def test_a_current_database_opens_without_alembic(database):
    program = f"""if True:
        import asyncio, sys
        from winnow.app.wiring.database import Settings, open_database
        async def main():
            async with open_database(Settings(database_url={database.url!r})):
                print("alembic" in sys.modules)
        asyncio.run(main())"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT) == b"False\n"


async def test_two_processes_may_migrate_at_once(new_database_url):
    async with connect(await new_database_url("template0")) as database:
        await asyncio.gather(migrate(database), migrate(database))
        async with database.transaction() as tx:
            assert await tx.scalar(sa.text("SELECT count(*) FROM alembic_version")) == 1


@pytest.mark.parametrize(
    ("revision", "said"),
    [("9999", r"newer Winnow \(schema 9999\)"), ("1975ea83b712", "belongs to another program")],
)
async def test_a_newer_or_foreign_schema_is_refused(database, revision, said):
    async with database.transaction() as tx:
        await tx.execute(sa.text(f"UPDATE alembic_version SET version_num = '{revision}'"))
    with pytest.raises(WinnowError, match=said):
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


async def test_a_server_that_is_too_old_is_named(new_database_url, monkeypatch):
    monkeypatch.setattr("winnow.db.schema.OLDEST_POSTGRES", 99)
    async with connect(await new_database_url("template0")) as database:
        with pytest.raises(WinnowError, match="runs PostgreSQL 18; Winnow needs 99"):
            await migrate(database)
