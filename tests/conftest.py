import os
import socket
from itertools import count

import pytest

from tests.support.rows import ask, eventually
from winnow.db.database import connect
from winnow.db.pgserver.shared import embedded_postgres, kept_running
from winnow.db.schema import migrate

_database_numbers = count()


@pytest.fixture(scope="session", autouse=True)
def own_settings(tmp_path_factory):
    """Keeps a developer's own settings, data and `.env` away from the tests."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.upper().startswith("WINNOW_")]:
            patch.delenv(name)
        patch.setenv("WINNOW_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        # A developer's proxy may be needed for downloads, and must not be asked for loopback.
        patch.setenv("no_proxy", "localhost,127.0.0.1,::1")
        patch.setenv("OMP_NUM_THREADS", "1")  # For the bots that tests start side by side.
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture(scope="session")
async def new_database_url(tmp_path_factory):
    """Call it for the URL of a new, migrated database. It waits for a server that an earlier test
    has crashed."""
    folder = tmp_path_factory.mktemp("postgres")
    with embedded_postgres(folder) as server_url, kept_running(folder):

        async def create(template="migrated", name=None):
            name = name or f"test_{next(_database_numbers)}"
            await eventually(
                server_url, f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy"
            )
            return server_url.replace("@/postgres?", f"@/{name}?")

        for statement in ("ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()"):
            await ask(server_url, statement)
        async with connect(await create("template0", "migrated")) as template:
            await migrate(template)
        yield create


@pytest.fixture
async def database(new_database_url):
    name = f"test_{next(_database_numbers)}"
    async with connect(url := await new_database_url(name=name)) as database:
        yield database
    # Or a run would leave gigabytes behind, which a later one takes minutes to delete.
    await eventually(
        url.replace(f"@/{name}?", "@/postgres?"), f"DROP DATABASE IF EXISTS {name} (FORCE)"
    )


@pytest.fixture
def dns(monkeypatch):
    """Names resolve only through this table, so no test can reach a real host."""
    table = {}
    numeric = socket.getaddrinfo

    def getaddrinfo(host, port, *_, **__):
        return [
            answer
            for ip in table.get(host, [host])
            for answer in numeric(ip, port, type=socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST)
        ]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return table
