"""Keeps the feed going while the models load, and while a worker is down."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from types import NoneType
from typing import TYPE_CHECKING, Any

from recommender.interface import Recommender
from recommender.serving.rpc.protocol import UPKEEP, answered_by
from winnow.db.errors import is_transient
from winnow.domain.errors import RankingUnavailable

if TYPE_CHECKING:
    from recommender.serving.fallback import FallbackRecommender

OpenPlainFeed = Callable[[], Awaitable["FallbackRecommender"]]

log = logging.getLogger(__name__)

PATIENT = UPKEEP - {"refresh"} | {"page", "health"}
"""Jobs ask for these, and lose nothing by waiting for the models."""
PLAIN = frozenset({"next", "page", "search"})
DISPENSABLE: dict[str, Callable[[], object]] = {
    "commonest": list,
    "narrower": list,
    "suggest_interest": NoneType,
    "refresh": NoneType,
}
"""Each with what makes its empty answer."""
PATIENCE_SECONDS = 120
PROBE_SECONDS = 2


class _Standby:
    def __init__(self, open_plain: OpenPlainFeed, on_change: Callable[[], Awaitable[None]]) -> None:
        self._open_plain = open_plain
        self._plain: FallbackRecommender | None = None
        self._on_change = on_change
        self._primary: Recommender | None = None
        self._has_started, self._is_suspect = asyncio.Event(), asyncio.Event()
        self._is_down = False
        self._cause = "The models are still loading."

    async def call(self, name: str, arguments: tuple[Any, ...]) -> Any:
        if not self._has_started.is_set() and await self._is_worth_waiting(name, arguments):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._has_started.wait(), PATIENCE_SECONDS)
        if self._primary and not self._is_down:
            try:
                return await getattr(self._primary, name)(*arguments)
            except RankingUnavailable as error:
                # The fault may be this call's alone. A health check decides for the others.
                self._cause = str(error)
                self._is_suspect.set()
        if name in PLAIN:
            return await getattr(await self._plain_feed(), name)(*arguments)
        if name == "refresh":  # It follows an erasure, whose posts the plain feed may hold.
            self._plain = None
        if name in DISPENSABLE:
            return DISPENSABLE[name]()
        raise RankingUnavailable(self._cause)

    async def run(self, opening: AbstractAsyncContextManager[Recommender]) -> None:
        async with opening as primary:
            self._primary = primary
            self._has_started.set()
            if await self._answers(primary):
                log.info("Ranking is ready")
            else:
                await self._wait_out_failure(primary)
            while True:
                self._plain = None
                await self._is_suspect.wait()
                self._is_suspect.clear()
                if await self._answers(primary):
                    log.warning("A call for ranking failed. %s", self._cause)
                    await asyncio.sleep(PROBE_SECONDS)
                else:
                    await self._wait_out_failure(primary)

    async def _is_worth_waiting(self, name: str, arguments: tuple[Any, ...]) -> bool:
        """For muted topics, the plain feed would have to load as much as the models do."""
        if name in PATIENT:
            return True
        return name in PLAIN and await (await self._plain_feed()).has_muted_topics(arguments[0])

    async def _plain_feed(self) -> "FallbackRecommender":
        self._plain = self._plain or await self._open_plain()
        return self._plain

    async def _wait_out_failure(self, primary: Recommender) -> None:
        self._is_down = True
        log.warning("The feed is a plain one for now. %s", self._cause)
        await self._on_change()
        while self._is_down:
            await asyncio.sleep(PROBE_SECONDS)
            self._is_down = not await self._answers(primary)
        self._is_suspect.clear()
        log.info("Ranking is ready")
        await self._on_change()

    async def _answers(self, primary: Recommender) -> bool:
        try:
            await primary.health()
        except RankingUnavailable as error:
            self._cause = str(error)
            return False
        except Exception as error:
            # Our own Postgres is down. The plain feed would be no better off.
            if not is_transient(error):
                raise
        return True


@asynccontextmanager
async def with_standby(
    opening: AbstractAsyncContextManager[Recommender],
    open_plain: OpenPlainFeed,
    on_change: Callable[[], Awaitable[None]],
) -> AsyncIterator[Recommender]:
    """Yields at once, and opens the real recommender meanwhile. `on_change` hears of each of its
    failures and recoveries."""
    standby = _Standby(open_plain, on_change)
    async with asyncio.TaskGroup() as tasks:
        running = tasks.create_task(standby.run(opening))
        yield answered_by(standby.call)
        running.cancel()
