import os
from itertools import count

import asyncpg
import pytest

from storage.database import connect
from storage.embedded import embedded_postgres
from storage.schema import migrate
from storage.server import has_vector_maths

_database_numbers = count()


@pytest.fixture(scope="session", autouse=True)
def own_settings(tmp_path_factory):
    """Keeps a developer's own settings, data and `.env` away from the tests."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.upper().startswith("WINNOW_")]:
            patch.delenv(name)
        patch.setenv("WINNOW_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        patch.setenv("OMP_NUM_THREADS", "1")  # For the bots that tests start side by side.
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture(scope="session")
async def new_database_url(tmp_path_factory):
    """Call it for the URL of a new, migrated database."""
    with embedded_postgres(tmp_path_factory.mktemp("postgres")) as server_url:

        async def create(template="migrated", name=None):
            name = name or f"test_{next(_database_numbers)}"
            connection = await asyncpg.connect(server_url)
            await connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
            await connection.close()
            return server_url.replace("@/postgres?", f"@/{name}?")

        connection = await asyncpg.connect(server_url)
        for statement in ("ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()"):
            await connection.execute(statement)
        await connection.close()
        async with connect(await create("template0", "migrated")) as template:
            await migrate(template)
        yield create


@pytest.fixture
async def database(new_database_url):
    async with connect(await new_database_url(), has_vector_maths=has_vector_maths()) as database:
        yield database
