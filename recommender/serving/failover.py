"""Keeps the feed going while the models load, and while a worker is down."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from datetime import timedelta
from typing import TYPE_CHECKING, TypeVar

from recommender.interface import Recommender
from winnow.db.errors import is_transient
from winnow.domain.cards import Recommendation
from winnow.domain.errors import RankingUnavailable
from winnow.domain.experiments import Variant
from winnow.domain.explanations import Explanation
from winnow.domain.health import Health

if TYPE_CHECKING:
    from recommender.serving.fallback import FallbackRecommender

log = logging.getLogger(__name__)

T = TypeVar("T")
OpenFallback = Callable[[], Awaitable["FallbackRecommender"]]

START_SECONDS = 120
PROBE_SECONDS = 2


class FailoverRecommender:
    """Passes each call to the primary recommender. When that cannot answer, cards and search come
    from the fallback, suggestions are empty, and the rest raises `RankingUnavailable`."""

    def __init__(
        self, open_fallback: OpenFallback, on_change: Callable[[], Awaitable[None]]
    ) -> None:
        self._open_fallback, self._on_change = open_fallback, on_change
        self._fallback: FallbackRecommender | None = None
        self._primary: Recommender | None = None
        self._has_started, self._is_suspect = asyncio.Event(), asyncio.Event()
        self._is_down = False
        self._cause = "The models are still loading."

    async def next(
        self, reader_id: int, variant: Variant = Variant.SERVED
    ) -> Recommendation | None:
        await self._wait_if_muting(reader_id)
        return await self._or_fallback(lambda one: one.next(reader_id, variant))

    async def page(
        self, reader_id: int, count: int, max_age: timedelta | None
    ) -> list[Recommendation]:
        await self._wait_for_start()
        return await self._or_fallback(lambda one: one.page(reader_id, count, max_age))

    async def similar(self, reader_id: int, post_id: int) -> Recommendation | None:
        return await self._ask(lambda one: one.similar(reader_id, post_id))

    async def search(self, reader_id: int, text: str) -> list[int]:
        await self._wait_if_muting(reader_id)
        return await self._or_fallback(lambda one: one.search(reader_id, text))

    async def popular_topics(self, reader_id: int, topics: Sequence[str]) -> list[str]:
        return await self._or_default(lambda one: one.popular_topics(reader_id, topics), [])

    async def subtopics(self, reader_id: int, phrase: str) -> list[str]:
        return await self._or_default(lambda one: one.subtopics(reader_id, phrase), [])

    async def similarity(self, phrase: str, others: Sequence[str]) -> list[float]:
        return await self._ask(lambda one: one.similarity(phrase, others))

    async def count_matches(self, reader_id: int, phrases: Sequence[str]) -> list[int]:
        return await self._ask(lambda one: one.count_matches(reader_id, phrases))

    async def suggest_interest(self, reader_id: int, liked_post_id: int) -> str | None:
        return await self._or_default(
            lambda one: one.suggest_interest(reader_id, liked_post_id), None
        )

    async def explain(self, reader_id: int, link: str) -> Explanation:
        return await self._ask(lambda one: one.explain(reader_id, link))

    async def hidden(self, reader_id: int, limit: int) -> list[Explanation]:
        return await self._ask(lambda one: one.hidden(reader_id, limit))

    async def languages(self, reader_id: int) -> dict[str, int]:
        return await self._ask(lambda one: one.languages(reader_id))

    async def health(self) -> Health:
        await self._wait_for_start()
        return await self._ask(lambda one: one.health())

    async def embed_batch(self) -> int:
        await self._wait_for_start()
        return await self._ask(lambda one: one.embed_batch())

    async def refresh(self) -> None:
        try:
            await self._ask(lambda one: one.refresh())
        except RankingUnavailable:
            self._fallback = None  # It may hold the posts of a reader who was just erased.

    async def reload(self) -> None:
        await self._wait_for_start()
        await self._ask(lambda one: one.reload())

    async def _ask(self, call: Callable[[Recommender], Awaitable[T]]) -> T:
        if self._primary and not self._is_down:
            try:
                return await call(self._primary)
            except RankingUnavailable as error:
                # The fault may be this call's alone. A health check decides for the others.
                self._cause = str(error)
                self._is_suspect.set()
        raise RankingUnavailable(self._cause)

    async def _or_default(self, call: Callable[[Recommender], Awaitable[T]], default: T) -> T:
        with suppress(RankingUnavailable):
            return await self._ask(call)
        return default

    async def _or_fallback(
        self, call: Callable[["Recommender | FallbackRecommender"], Awaitable[T]]
    ) -> T:
        with suppress(RankingUnavailable):
            return await self._ask(call)
        return await call(await self._opened_fallback())

    async def _opened_fallback(self) -> "FallbackRecommender":
        self._fallback = self._fallback or await self._open_fallback()
        return self._fallback

    async def _wait_for_start(self) -> None:
        """For the calls of jobs, which lose nothing by waiting for the models."""
        with suppress(TimeoutError):
            async with asyncio.timeout(START_SECONDS):
                await self._has_started.wait()

    async def _wait_if_muting(self, reader_id: int) -> None:
        """For muted topics, the fallback would have to load as much as the models do."""
        if not self._primary and await (await self._opened_fallback()).has_muted_topics(reader_id):
            await self._wait_for_start()

    async def monitor(self, opening: AbstractAsyncContextManager[Recommender]) -> None:
        """Opens the primary, and checks its health after each call that fails."""
        async with opening as primary:
            self._primary = primary
            self._has_started.set()
            if await self._answers(primary):
                log.info("Ranking is ready")
            else:
                await self._wait_out_failure(primary)
            while True:
                self._fallback = None
                await self._is_suspect.wait()
                self._is_suspect.clear()
                if await self._answers(primary):
                    log.warning("A call for ranking failed. %s", self._cause)
                    await asyncio.sleep(PROBE_SECONDS)
                else:
                    await self._wait_out_failure(primary)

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
async def with_failover(
    opening: AbstractAsyncContextManager[Recommender],
    open_fallback: OpenFallback,
    on_change: Callable[[], Awaitable[None]],
) -> AsyncIterator[Recommender]:
    """Yields at once, and opens the primary meanwhile. `on_change` hears of each of its
    failures and recoveries."""
    failover = FailoverRecommender(open_fallback, on_change)
    async with asyncio.TaskGroup() as tasks:
        running = tasks.create_task(failover.monitor(opening))
        yield failover
        running.cancel()
