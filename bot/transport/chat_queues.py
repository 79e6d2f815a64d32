"""Handles each chat's updates in order, and different chats side by side.

The queue is the inbox, and a chat's queue is open in the one process that holds the chat's lock.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Annotated, Any

from aiolimiter import AsyncLimiter
from pydantic import AfterValidator

from bot.transport.retry import retry_on_db_outage
from winnow.db.database import Lock
from winnow.db.lock_session import LockSession
from winnow.db.operations import inbox
from winnow.db.operations.inbox import StoredUpdate
from winnow.domain.clock import Clock

SWEEP_SECONDS = 1
GRACE_SECONDS = 3
REPLAYS_APART_SECONDS = 2
MOST_QUEUES = 500  # Postgres has room for a few thousand locks in all.

Handle = Callable[[StoredUpdate], Awaitable[None]]


def _numbered(update: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(update.get("update_id"), int):
        raise ValueError("an update has an id")
    return update


RawUpdate = Annotated[dict[str, Any], AfterValidator(_numbered)]


class ChatQueues:
    """Stores updates in the inbox, and runs one task for each chat that has some waiting."""

    def __init__(
        self,
        session: LockSession,
        handle: Handle,
        clock: Clock,
        tasks: asyncio.TaskGroup,
        last_id: int,
    ) -> None:
        self.can_store = True
        """Whether the latest updates reached the inbox."""
        self._session = session
        self._handle = handle
        self._clock = clock
        self._tasks = tasks
        self._inherited_up_to = last_id
        self._replay_limiter = AsyncLimiter(1, REPLAYS_APART_SECONDS)
        self._open: dict[int, asyncio.Task[None]] = {}
        self._woken: set[int] = set()
        """Chats that may have more than their queue has seen."""
        self._is_closing = False

    async def receive(self, updates: Sequence[RawUpdate]) -> None:
        """Once this returns, they may be confirmed to Telegram."""
        rows = [(_chat_of(update), json.dumps(update)) for update in updates]
        try:
            await inbox.receive(self._session, rows, self._clock())
        except Exception:
            self.can_store = False
            raise
        self.can_store = True
        for chat_id, _ in rows:
            self._wake(chat_id)

    async def sweep(self) -> None:
        """Finds what a process that died, or was busy, has left."""
        while True:
            for chat_id in await inbox.waiting_chats(self._session):
                self._wake(chat_id)
            await asyncio.sleep(SWEEP_SECONDS)

    async def close(self) -> None:
        """Lets the updates under way finish, unless their chats may be another process's by now."""
        self._is_closing = True
        if self._open and not self._session.is_lost:
            await asyncio.wait(self._open.values(), timeout=GRACE_SECONDS)

    def _wake(self, chat_id: int) -> None:
        if chat_id not in self._open:
            if self._is_closing or len(self._open) >= MOST_QUEUES:
                return
            self._open[chat_id] = self._tasks.create_task(self._run_queue(chat_id))
        self._woken.add(chat_id)

    async def _run_queue(self, chat_id: int) -> None:
        lock = Lock.CHAT.of(chat_id)
        try:
            while chat_id in self._woken:
                self._woken.remove(chat_id)
                if await self._session.try_lock(lock):
                    await self._drain(chat_id)
                    await self._session.unlock(lock)
        finally:
            del self._open[chat_id]

    async def _drain(self, chat_id: int) -> None:
        entry = await inbox.oldest(self._session, chat_id)
        while entry and not self._is_closing:
            if entry.id <= self._inherited_up_to:
                await self._count_replay(entry)
            await self._handle(entry)
            entry = await retry_on_db_outage(partial(inbox.finish, self._session, chat_id, entry))

    async def _count_replay(self, entry: StoredUpdate) -> None:
        """It may be what killed the last process. Those replayed before start one at a time, so
        that the one at fault does not take the others with it."""
        if entry.replays > 1:
            await self._replay_limiter.acquire()
        await retry_on_db_outage(partial(inbox.count_replay, self._session, entry))


@asynccontextmanager
async def open_chat_queues(
    session: LockSession, handle: Handle, clock: Clock
) -> AsyncIterator[ChatQueues]:
    async with asyncio.TaskGroup() as tasks:
        queues = ChatQueues(session, handle, clock, tasks, await inbox.last_id(session))
        sweeping = tasks.create_task(queues.sweep())
        try:
            yield queues
        finally:
            await queues.close()
        sweeping.cancel()


def _chat_of(update: RawUpdate) -> int:
    """Updates that name no chat share a queue."""
    for event in update.values():
        match event:
            case (
                {"chat": {"id": int(chat_id)}}
                | {"message": {"chat": {"id": int(chat_id)}}}
                | {"from": {"id": int(chat_id)}}
            ) if chat_id.bit_length() < 64:
                return chat_id
    return 0
