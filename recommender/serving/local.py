"""The Recommender that runs in the caller's process."""

import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import timedelta
from functools import partial

from cachetools import LRUCache, TTLCache

from recommender.context.context import RankingContext
from recommender.core.encoder import Encoder
from recommender.discovery.nouns import russian_dictionary
from recommender.discovery.subtopics import narrower
from recommender.discovery.suggestions import uncovered_group
from recommender.enrichment.language import language_identifier
from recommender.pipeline import explain
from recommender.pipeline.policy import FeedPolicy
from recommender.pipeline.similar import more_like
from recommender.serving.engine import Engine
from recommender.serving.resources import ServingResources
from recommender.serving.search.archive import search_archive
from winnow.db.content import vector_index, vectors
from winnow.domain.cards import Recommendation
from winnow.domain.errors import WinnowError
from winnow.domain.experiments import Variant
from winnow.domain.explanations import DropReason, Explanation
from winnow.domain.health import Health

log = logging.getLogger(__name__)

READERS_KEPT_WARM = 50
BUSY_FROM = 15
"""Readers in a second. Cards then come first, and a later like will bring the suggestion."""
FEWEST_POSTS_OF_A_TOPIC = 3


class LocalRecommender:
    def __init__(
        self, resources: ServingResources, engine: Engine, successor: Engine | None
    ) -> None:
        """`successor` has a new encoder, and takes over once it has embedded every post."""
        self._resources = resources
        self._engine = engine
        self._successor = successor
        self._recent: LRUCache[int, None] = LRUCache(READERS_KEPT_WARM)
        self._tapping: TTLCache[int, None] = TTLCache(BUSY_FROM, ttl=1)
        self._warm_for: object = None

    async def next(
        self, reader_id: int, variant: Variant = Variant.SERVED
    ) -> Recommendation | None:
        self._recent[reader_id] = self._tapping[reader_id] = None
        return await self._engine.ask(reader_id, FeedPolicy.pick, variant=variant, ranks=True)

    async def page(
        self, reader_id: int, count: int, max_age: timedelta | None
    ) -> list[Recommendation]:
        page = partial(FeedPolicy.page, count=count)
        return await self._engine.ask(reader_id, page, max_age=max_age, ranks=True) or []

    async def similar(self, reader_id: int, post_id: int) -> Recommendation | None:
        await self._engine.hold(post_id)
        return await self._engine.ask(reader_id, partial(more_like, post_id=post_id))

    async def search(self, reader_id: int, text: str) -> list[int]:
        return await search_archive(self._resources, self._engine, reader_id, text)

    async def commonest(self, reader_id: int, topics: Sequence[str]) -> list[str]:
        def ordered(_: FeedPolicy, context: RankingContext) -> list[str]:
            counts = context.user_models.search.rough_counts(topics, context.typed.scope)
            ranked = sorted(zip(counts, topics, strict=True), reverse=True)
            return [topic for count, topic in ranked if count >= FEWEST_POSTS_OF_A_TOPIC]

        return await self._engine.ask(reader_id, ordered, topics) or [] if topics else []

    async def narrower(self, reader_id: int, phrase: str) -> list[str]:
        found = await self._engine.ask(reader_id, lambda _, ask: narrower(ask, phrase), [phrase])
        return found or []

    async def closeness(self, phrase: str, others: Sequence[str]) -> list[float]:
        encoded = await self._resources.threads.now(
            lambda: self._engine.encoder.phrases([phrase, *others])
        )
        return (encoded[1:] @ encoded[0]).tolist()

    async def count_matches(self, reader_id: int, phrases: Sequence[str]) -> list[int]:
        def count(_: FeedPolicy, context: RankingContext) -> list[int]:
            found = context.user_models.search.relevance(phrases, context.typed.scope)
            return [int(relevance.close_matches.sum()) for relevance in found]

        return await self._engine.ask(reader_id, count, phrases) or [0] * len(phrases)

    async def suggest_interest(self, reader_id: int, liked_post_id: int) -> str | None:
        if len(self._tapping) >= BUSY_FROM:
            return None
        ask = partial(self._engine.ask, reader_id)
        if group := await ask(lambda _, context: uncovered_group(context, liked_post_id)):
            return await ask(lambda _, context: group.name(context), group.names)
        return None

    async def explain(self, reader_id: int, link: str) -> Explanation:
        verdict = await self._engine.ask(
            reader_id, lambda ranker, context: explain.explain(ranker.pipeline, context, link)
        )
        return verdict or Explanation(DropReason.UNKNOWN)

    async def hidden(self, reader_id: int, limit: int) -> list[Explanation]:
        hidden = await self._engine.ask(
            reader_id, lambda ranker, context: explain.hidden(ranker.pipeline, context, limit)
        )
        return hidden or []

    async def languages(self, reader_id: int) -> dict[str, int]:
        counts = await self._engine.ask(
            reader_id, lambda _, context: context.catalogue.languages.counts(context.posts.visible)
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
                await self._engine.ask(reader_id, lambda _, context: context.typed.interests)

    async def reload(self) -> None:
        engine = self._engine
        await engine.reload()
        await vector_index.build(
            self._resources.database, engine.encoder_id, engine.encoder.dimension
        )

    async def finish(self) -> None:
        await self._engine.finish()


@asynccontextmanager
async def local_recommender(
    resources: ServingResources, encoder_name: str, load_encoder: Callable[[str], Encoder]
) -> AsyncIterator[LocalRecommender]:
    recommender = await _start(resources, encoder_name, load_encoder)
    for load in (russian_dictionary, language_identifier):  # Or they would stall some card.
        await resources.threads.now(load)
    try:
        yield recommender
    finally:
        await recommender.finish()


async def _start(
    resources: ServingResources, name: str, load: Callable[[str], Encoder]
) -> LocalRecommender:
    wanted = await Engine.start(resources, await resources.threads.now(lambda: load(name)))
    async with resources.database.transaction() as tx:
        former = await vectors.encoder_ahead_of(tx, name)
    if former is None:
        return LocalRecommender(resources, wanted, None)
    try:
        stand_in = await resources.threads.now(lambda: load(former))
    except WinnowError:
        log.warning(
            "%s no longer loads, so the feed is short until posts are embedded anew", former
        )
        return LocalRecommender(resources, wanted, None)
    log.info("Ranking with %s until %s has embedded every post", former, name)
    return LocalRecommender(resources, await Engine.start(resources, stand_in), wanted)
