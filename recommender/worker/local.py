"""The Recommender that runs in the caller's process."""

import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import timedelta
from functools import partial

from cachetools import LRUCache, TTLCache

from domain.cards import Pick
from domain.errors import WinnowError
from domain.experiments import Variant
from domain.health import Health
from domain.verdicts import Stage, Verdict
from recommender.encoder import Encoder
from recommender.intake.language import language_identifier
from recommender.interests.directions import narrower
from recommender.interests.nouns import russian_dictionary
from recommender.interests.suggestions import uncovered_group
from recommender.ranking import verdicts
from recommender.ranking.ranker import Ranker
from recommender.ranking.request import Request
from recommender.ranking.similar import more_like
from recommender.worker.archive import search_archive
from recommender.worker.engine import Engine
from recommender.worker.workshop import Workshop
from storage import vector_index, vectors

log = logging.getLogger(__name__)

READERS_KEPT_WARM = 50
BUSY_FROM = 15
"""Readers in a second. Cards then come first, and a later like will bring the suggestion."""
FEWEST_POSTS_OF_A_TOPIC = 3


class LocalRecommender:
    def __init__(self, shop: Workshop, engine: Engine, successor: Engine | None) -> None:
        """`successor` has a new encoder, and takes over once it has embedded every post."""
        self._shop = shop
        self._engine = engine
        self._successor = successor
        self._recent: LRUCache[int, None] = LRUCache(READERS_KEPT_WARM)
        self._tapping: TTLCache[int, None] = TTLCache(BUSY_FROM, ttl=1)
        self._warm_for: object = None

    async def next(self, reader_id: int, variant: Variant = Variant.SERVED) -> Pick | None:
        self._recent[reader_id] = self._tapping[reader_id] = None
        return await self._engine.ask(reader_id, Ranker.pick, variant=variant, ranks=True)

    async def page(self, reader_id: int, count: int, max_age: timedelta | None) -> list[Pick]:
        page = partial(Ranker.page, count=count)
        return await self._engine.ask(reader_id, page, max_age=max_age, ranks=True) or []

    async def similar(self, reader_id: int, post_id: int) -> Pick | None:
        await self._engine.hold(post_id)
        return await self._engine.ask(reader_id, partial(more_like, post_id=post_id))

    async def search(self, reader_id: int, text: str) -> list[int]:
        return await search_archive(self._shop, self._engine, reader_id, text)

    async def commonest(self, reader_id: int, topics: Sequence[str]) -> list[str]:
        def ordered(_: Ranker, request: Request) -> list[str]:
            counts = request.understanding.search.rough_counts(topics, request.scope)
            ranked = sorted(zip(counts, topics, strict=True), reverse=True)
            return [topic for count, topic in ranked if count >= FEWEST_POSTS_OF_A_TOPIC]

        return await self._engine.ask(reader_id, ordered, topics) or [] if topics else []

    async def narrower(self, reader_id: int, phrase: str) -> list[str]:
        found = await self._engine.ask(reader_id, lambda _, ask: narrower(ask, phrase), [phrase])
        return found or []

    async def closeness(self, phrase: str, others: Sequence[str]) -> list[float]:
        encoded = await self._shop.threads.now(
            lambda: self._engine.encoder.phrases([phrase, *others])
        )
        return (encoded[1:] @ encoded[0]).tolist()

    async def count_matches(self, reader_id: int, phrases: Sequence[str]) -> list[int]:
        def count(_: Ranker, request: Request) -> list[int]:
            found = request.understanding.search.relevance(phrases, request.scope)
            return [int(relevance.close_matches.sum()) for relevance in found]

        return await self._engine.ask(reader_id, count, phrases) or [0] * len(phrases)

    async def suggest_interest(self, reader_id: int, liked_post_id: int) -> str | None:
        if len(self._tapping) >= BUSY_FROM:
            return None
        ask = partial(self._engine.ask, reader_id)
        if group := await ask(lambda _, request: uncovered_group(request, liked_post_id)):
            return await ask(lambda _, request: group.name(request), group.names)
        return None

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

    async def health(self) -> Health:
        health, successor = await self._engine.health(), self._successor
        if successor:
            return replace(health, reembedding=(await successor.health()).backlog)
        return health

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
        if self._warm_for != self._engine.catalogue_version:
            self._warm_for = self._engine.catalogue_version
            for reader_id in list(self._recent):
                await self._engine.ask(reader_id, lambda _, request: request.interests)

    async def reload(self) -> None:
        engine = self._engine
        await engine.reload()
        await vector_index.build(self._shop.database, engine.encoder_id, engine.encoder.dimension)

    async def finish(self) -> None:
        await self._engine.finish()


@asynccontextmanager
async def local_recommender(
    shop: Workshop, encoder_name: str, load_encoder: Callable[[str], Encoder]
) -> AsyncIterator[LocalRecommender]:
    recommender = await _start(shop, encoder_name, load_encoder)
    for load in (russian_dictionary, language_identifier):  # Or they would stall some card.
        await shop.threads.now(load)
    try:
        yield recommender
    finally:
        await recommender.finish()


async def _start(shop: Workshop, name: str, load: Callable[[str], Encoder]) -> LocalRecommender:
    wanted = await Engine.start(shop, await shop.threads.now(lambda: load(name)))
    async with shop.database.transaction() as tx:
        former = await vectors.encoder_ahead_of(tx, name)
    if former is None:
        return LocalRecommender(shop, wanted, None)
    try:
        stand_in = await shop.threads.now(lambda: load(former))
    except WinnowError:
        log.warning(
            "%s no longer loads, so the feed is short until posts are embedded anew", former
        )
        return LocalRecommender(shop, wanted, None)
    log.info("Ranking with %s until %s has embedded every post", former, name)
    return LocalRecommender(shop, await Engine.start(shop, stand_in), wanted)
