"""A connection that outlives transactions, and so can hold locks and hear notifications.

Postgres frees a session's locks when it ends, which is how processes take over from a dead one.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from typing import Any
from uuid import uuid4

import asyncpg
from tenacity import RetryCallState, retry, retry_if_exception

from winnow.db.database import Database
from winnow.db.errors import cause_of, is_transient, last_error

log = logging.getLogger(__name__)

RECONNECT_SECONDS = 1
HEARTBEAT_SECONDS = 5
TIMEOUT_SECONDS = 30
# Postgres waits longer than we do, so we have stopped working by the time that it frees our locks.
_SETTINGS = f"SET idle_session_timeout = '{2 * TIMEOUT_SECONDS}s'"
_END_EARLIER_SESSIONS = """
    SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = $1"""


class LockSession:
    """A connection of its own, which holds advisory locks and listens for notifications."""

    def __init__(self, connection: asyncpg.Connection) -> None:
        self._connection = connection
        self._mutex = asyncio.Lock()
        self._ended = asyncio.Event()
        connection.add_termination_listener(lambda _: self._ended.set())

    @property
    def is_lost(self) -> bool:
        return self._ended.is_set()

    async def fetch(self, statement: str, *arguments: object) -> list[Any]:
        """One round trip, committed by itself."""
        async with self._mutex:
            rows: list[Any] = await self._connection.fetch(statement, *arguments)
        return rows

    async def try_lock(self, key: int, *, shared: bool = False) -> bool:
        function = "pg_try_advisory_lock_shared" if shared else "pg_try_advisory_lock"
        ((is_ours,),) = await self.fetch(f"SELECT {function}($1)", key)
        return bool(is_ours)

    async def unlock(self, key: int) -> None:
        await self.fetch("SELECT pg_advisory_unlock($1)", key)

    async def listen(self, channel: str, hear: Callable[[str], object]) -> None:
        async with self._mutex:
            await self._connection.add_listener(channel, lambda *said: hear(said[-1]))

    async def notify(self, channel: str, payload: str) -> None:
        await self.fetch("SELECT pg_notify($1, $2)", channel, payload)

    async def watch(self) -> None:
        """Raises when the server has hung up or fallen silent."""
        while not self.is_lost:
            try:
                await asyncio.wait_for(self.fetch("SELECT"), TIMEOUT_SECONDS)
            except TimeoutError:
                self.close()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._ended.wait(), HEARTBEAT_SECONDS)
        raise ConnectionError("the connection was lost")

    def close(self) -> None:
        self._ended.set()
        self._connection.terminate()


async def in_session(database: Database, work: Callable[[LockSession], Awaitable[None]]) -> None:
    """Runs `work` until cancelled. An outage ends it, and it starts afresh in a new session."""
    name, is_down = f"winnow {uuid4()}", False

    def log_outage(state: RetryCallState) -> None:
        nonlocal is_down
        if not is_down:
            log.warning("Waiting for Postgres: %s", cause_of(last_error(state)))
        is_down = True

    @retry(
        retry=retry_if_exception(is_transient),
        wait=lambda _: RECONNECT_SECONDS,
        before_sleep=log_outage,
    )
    async def run() -> None:
        nonlocal is_down
        with closing(session := LockSession(await database.open_connection())):
            # After a break in the network, the server may not know that the last one is over.
            await session.fetch(_END_EARLIER_SESSIONS, name)
            await session.fetch("SELECT set_config('application_name', $1, false)", name)
            await session.fetch(_SETTINGS)
            if is_down:
                log.info("Postgres is back")
            is_down = False
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(session.watch())
                await work(session)

    await run()
