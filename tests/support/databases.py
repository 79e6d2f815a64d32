"""A Postgres server that hands out migrated databases."""

from contextlib import asynccontextmanager
from itertools import count

from tests.support.rows import ask, eventually
from winnow.db.database import connect
from winnow.db.pgserver.shared import embedded_postgres, kept_running
from winnow.db.schema import migrate

_numbers = count()


def new_name():
    return f"test_{next(_numbers)}"


@asynccontextmanager
async def database_factory(folder):
    """Yields a function that returns the URL of a new database. It waits for a server that an
    earlier test has crashed."""
    with embedded_postgres(folder) as server_url, kept_running(folder):

        async def create(template="migrated", name=None):
            name = name or new_name()
            statement = f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy"
            await eventually(server_url, statement)
            return server_url.replace("@/postgres?", f"@/{name}?")

        for statement in ("ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()"):
            await ask(server_url, statement)
        async with connect(await create("template0", "migrated")) as template:
            await migrate(template)
        yield create
