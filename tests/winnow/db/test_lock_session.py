import asyncio
from contextlib import asynccontextmanager

import asyncpg
import pytest

from tests.support.outages import drop_connections
from winnow.db.lock_session import in_session


@pytest.fixture(autouse=True)
def quick_reconnection(monkeypatch):
    monkeypatch.setattr("winnow.db.lock_session.RECONNECT_SECONDS", 0.001)


@asynccontextmanager
async def working(database, work):
    async with asyncio.TaskGroup() as tasks:
        task = tasks.create_task(in_session(database, work))
        yield
        task.cancel()


async def test_work_starts_afresh_at_whatever_moment_the_server_hangs_up(database):
    locked = asyncio.Queue()

    async def work(session):
        locked.put_nowait(await session.try_lock(1))
        while True:
            await asyncio.sleep(0)
            await session.fetch("SELECT $1::int", 1)

    async with working(database, work):
        for _ in range(15):
            assert await locked.get()
            await drop_connections(database)


async def test_a_silent_server_is_left_and_the_old_session_gives_up_its_locks(
    database, monkeypatch
):
    monkeypatch.setattr("winnow.db.lock_session.HEARTBEAT_SECONDS", 0.01)
    monkeypatch.setattr("winnow.db.lock_session.TIMEOUT_SECONDS", 0.3)
    locked = asyncio.Queue()

    async def work(session):
        locked.put_nowait(await session.try_lock(1))
        await session.fetch("SELECT pg_sleep(600)")

    async with working(database, work):
        assert [await locked.get(), await locked.get()] == [True, True]


async def test_a_wrong_query_is_no_outage(database):
    with pytest.RaisesGroup(asyncpg.DivisionByZeroError):
        await in_session(database, lambda session: session.fetch("SELECT 1 / 0"))
