import gc
import os
import socket

import pytest

from tests.support.databases import database_factory, new_name
from tests.support.rows import eventually
from winnow.db.database import connect


def pytest_collection_finish():
    gc.freeze()  # Or each full collection would walk all of torch and aiogram.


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
    """Call it for the URL of a new, migrated database."""
    async with database_factory(tmp_path_factory.mktemp("postgres")) as create:
        yield create


@pytest.fixture
async def database(new_database_url):
    name = new_name()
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
