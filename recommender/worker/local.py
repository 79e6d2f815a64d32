"""The Recommender that runs in the caller's process."""

import logging
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import numpy as np
from cachetools import LRUCache

from domain.cards import Pick
from domain.clock import Clock
from domain.errors import WinnowError
from domain.verdicts import Stage, Verdict
from recommender.encoder import Encoder
from recommender.interests.suggestions import suggest_interest
from recommender.ranking import verdicts
from recommender.ranking.ranker import Ranker
from recommender.ranking.request import Request, Understanding
from recommender.worker.engine import Engine, Window, Workshop
from storage import vectors
from storage.database import Database

log = logging.getLogger(__name__)

THREADS = 8  # One ranks and one embeds; the rest only wait, for the encoder or a language model.
READERS_KEPT_WARM = 50


class LocalRecommender:
    def __init__(self, engine: Engine, successor: Engine | None) -> None:
        """`successor` has a new encoder, and takes over once it has embedded every post."""
        self._engine = engine
        self._successor = successor
        self._recent: LRUCache[int, None] = LRUCache(READERS_KEPT_WARM)
        self._warm_for: object = None

    async def next(self, reader_id: int) -> Pick | None:
        self._recent[reader_id] = None
        return await self._engine.ask(reader_id, Ranker.pick)

    async def count_matches(self, reader_id: int, phrases: Sequence[str]) -> list[int]:
        def count(_: Ranker, request: Request) -> list[int]:
            found = request.understanding.search.relevance(phrases, request.scope)
            return [int(relevance.close_matches.sum()) for relevance in found]

        return await self._engine.ask(reader_id, count, phrases) or [0] * len(phrases)

    async def suggest_interest(self, reader_id: int, liked_post_id: int) -> str | None:
        return await self._engine.ask(
            reader_id, lambda _, request: suggest_interest(request, liked_post_id)
        )

    async def explain(self, reader_id: int, link: str) -> Verdict:
        verdict = await self._engine.ask(
            reader_id, lambda ranker, request: verdicts.explain(ranker.pipeline, request, link)
        )
        return verdict or Verdict(Stage.UNKNOWN)

    async def hidden(self, reader_id: int, limit: int) -> list[Verdict]:
        hidden = await self._engine.ask(
            reader_id, lambda ranker, request: verdicts.hidden(ranker.pipeline, request, limit)
        )
        return hidden or []

    async def languages(self, reader_id: int) -> dict[str, int]:
        counts = await self._engine.ask(
            reader_id, lambda _, request: request.catalogue.languages.counts(request.visible)
        )
        return {code: count for code, count in (counts or {}).items() if code}

    async def backlog(self) -> int:
        return await self._engine.backlog()

    async def reembedding(self) -> int:
        successor = self._successor
        return await (successor.backlog() if successor else self._engine.tuning_backlog())

    async def embed_batch(self) -> int:
        if embedded := await self._engine.embed_batch():
            return embedded
        if (successor := self._successor) and not (embedded := await successor.embed_batch()):
            await successor.reload()
            self._engine, self._successor = successor, None
            log.info("Every post is embedded anew: now ranking with %s", successor.encoder.name)
        return embedded

    async def refresh(self) -> None:
        await self._engine.refresh()
        if self._warm_for is not self._engine.catalogue_version:
            self._warm_for = self._engine.catalogue_version
            for reader_id in list(self._recent):
                await self._engine.ask(reader_id, lambda _, request: request.interests)

    async def reload(self) -> None:
        await self._engine.reload()


@asynccontextmanager
async def local_recommender(
    database: Database,
    encoder_name: str,
    load_encoder: Callable[[str], Encoder],
    understand: Callable[[Encoder], Understanding],
    window: Window,
    clock: Clock,
    random: np.random.Generator,
) -> AsyncIterator[LocalRecommender]:
    # Its own threads, so that a card never queues behind the parsing of feeds.
    with ThreadPoolExecutor(THREADS, "recommender") as threads:
        shop = Workshop(database, understand, window, clock, random, threads)
        yield await _start(shop, encoder_name, load_encoder)


async def _start(shop: Workshop, name: str, load: Callable[[str], Encoder]) -> LocalRecommender:
    wanted = await Engine.start(shop, await shop.off_loop(lambda: load(name)))
    async with shop.database.transaction() as tx:
        former = await vectors.encoder_ahead_of(tx, name)
    if former is None:
        return LocalRecommender(wanted, None)
    try:
        stand_in = await shop.off_loop(lambda: load(former))
    except WinnowError:
        log.warning(
            "%s no longer loads, so the feed is short until posts are embedded anew", former
        )
        return LocalRecommender(wanted, None)
    log.info("Ranking with %s until %s has embedded every post", former, name)
    return LocalRecommender(await Engine.start(shop, stand_in), wanted)
