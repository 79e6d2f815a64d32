"""Dynamic batching: whatever arrives while one batch is under way is the next batch. A lone request
therefore waits for nothing, and under load each pays a smaller share of the fixed costs."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

from winnow.db.errors import is_transient
from winnow.domain.errors import RankingUnavailable

Q = TypeVar("Q")
Batch = list[tuple[Q, Future[Any]]]
"""The futures may be settled from any thread, so no answer waits for the rest of its batch."""

LARGEST_BATCH = 32
LONGEST_QUEUE = 256


class Batcher(Generic[Q]):
    """Queues tasks, and hands them to `run` a batch at a time."""

    def __init__(self, run: Callable[[Batch[Q]], Awaitable[None]]) -> None:
        self._run = run
        self._queue: deque[tuple[Q, Future[Any]]] = deque()
        self._draining: asyncio.Task[None] | None = None

    async def submit(self, task: Q) -> Any:
        if len(self._queue) >= LONGEST_QUEUE:
            raise RankingUnavailable(f"{LONGEST_QUEUE} requests are waiting to be ranked already.")
        self._queue.append((task, future := Future[Any]()))
        self._draining = self._draining or asyncio.create_task(self._drain())
        return await asyncio.wrap_future(future)

    async def finish(self) -> None:
        if self._draining:
            await self._draining

    async def _drain(self) -> None:
        while self._queue:
            taken = [self._queue.popleft() for _ in range(min(len(self._queue), LARGEST_BATCH))]
            if batch := [one for one in taken if one[1].set_running_or_notify_cancel()]:
                await self._settle(batch)
        self._draining = None

    async def _settle(self, batch: Batch[Q]) -> None:
        """After a failure each is tried alone, so that only the one at fault gets the error."""
        try:
            await self._run(batch)
        except Exception as error:
            for task, future in [one for one in batch if not one[1].done()]:
                if len(batch) == 1 or is_transient(error):
                    future.set_exception(error)
                else:
                    await self._settle([(task, future)])
