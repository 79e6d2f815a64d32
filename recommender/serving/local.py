"""The Recommender that runs in the caller's process."""

import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Self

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
from recommender.serving.embedder import Embedder
from recommender.serving.model_manager import ModelManager
from recommender.serving.ranking_service import RankingService
from recommender.serving.resources import ServingResources
from recommender.serving.search.archive import search_archive
from winnow.db.content import vector_index, vectors
from winnow.db.trained import models as stored_models
from winnow.db.trained import tuned_vectors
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


@dataclass(frozen=True)
class Deployment:
    """The serving parts of one encoder. There are two while a new encoder embeds the archive."""

    models: ModelManager
    ranking: RankingService
    embedder: Embedder

    @classmethod
    async def start(cls, resources: ServingResources, encoder: Encoder) -> Self:
        async with resources.database.transaction() as tx:
            models = ModelManager(resources, encoder, await vectors.encoder_id(tx, encoder.name))
        await models.sync.load()
        try:
            await models.refresh()
        except WinnowError as error:
            log.error("%s", error)
        return cls(models, RankingService(resources, models), Embedder(resources, models))


class LocalRecommender:
    """Implements `Recommender`, whose methods say what each one does."""

    def __init__(
        self, resources: ServingResources, active: Deployment, successor: Deployment | None = None
    ) -> None:
        """`successor` has a new encoder, and takes over once it has embedded every post."""
        self.active = active
        self._resources, self._successor = resources, successor
        self._recent: LRUCache[int, None] = LRUCache(READERS_KEPT_WARM)
        self._tapping: TTLCache[int, None] = TTLCache(BUSY_FROM, ttl=1)
        self._warm_for: object = None

    @property
    def _ranking(self) -> RankingService:
        return self.active.ranking

    async def next(
        self, reader_id: int, variant: Variant = Variant.SERVED
    ) -> Recommendation | None:
        self._recent[reader_id] = self._tapping[reader_id] = None
        return await self._ranking.submit(
            reader_id,
            FeedPolicy.pick,
            variant=variant,
            uses_model=True,
        )

    async def page(
        self, reader_id: int, count: int, max_age: timedelta | None
    ) -> list[Recommendation]:
        page = partial(FeedPolicy.page, count=count)
        return await self._ranking.submit(reader_id, page, max_age=max_age, uses_model=True) or []

    async def similar(self, reader_id: int, post_id: int) -> Recommendation | None:
        await self.active.models.catch_up(post_id)
        return await self._ranking.submit(reader_id, partial(more_like, post_id=post_id))

    async def search(self, reader_id: int, text: str) -> list[int]:
        ranking, encoder_id = self.active.ranking, self.active.models.encoder_id
        return await search_archive(self._resources, ranking, encoder_id, reader_id, text)

    async def popular_topics(self, reader_id: int, topics: Sequence[str]) -> list[str]:
        def ordered(_: FeedPolicy, context: RankingContext) -> list[str]:
            counts = context.user_models.search.rough_counts(topics, context.typed.scope)
            ranked = sorted(zip(counts, topics, strict=True), reverse=True)
            return [topic for count, topic in ranked if count >= FEWEST_POSTS_OF_A_TOPIC]

        return await self._ranking.submit(reader_id, ordered, topics) or [] if topics else []

    async def subtopics(self, reader_id: int, phrase: str) -> list[str]:
        found = await self._ranking.submit(
            reader_id, lambda _, one: narrower(one, phrase), [phrase]
        )
        return found or []

    async def similarity(self, phrase: str, others: Sequence[str]) -> list[float]:
        encoded = await self._resources.executors.foreground(
            lambda: self.active.models.encoder.phrases([phrase, *others])
        )
        return (encoded[1:] @ encoded[0]).tolist()

    async def count_matches(self, reader_id: int, phrases: Sequence[str]) -> list[int]:
        def count(_: FeedPolicy, context: RankingContext) -> list[int]:
            found = context.user_models.search.relevance(phrases, context.typed.scope)
            return [int(relevance.close_matches.sum()) for relevance in found]

        return await self._ranking.submit(reader_id, count, phrases) or [0] * len(phrases)

    async def suggest_interest(self, reader_id: int, liked_post_id: int) -> str | None:
        if len(self._tapping) >= BUSY_FROM:
            return None
        submit = partial(self._ranking.submit, reader_id)
        if group := await submit(lambda _, context: uncovered_group(context, liked_post_id)):
            return await submit(lambda _, context: group.name(context), group.names)
        return None

    async def explain(self, reader_id: int, link: str) -> Explanation:
        found = await self._ranking.submit(
            reader_id, lambda policy, context: explain.explain(policy.pipeline, context, link)
        )
        return found or Explanation(DropReason.UNKNOWN)

    async def hidden(self, reader_id: int, limit: int) -> list[Explanation]:
        hidden = await self._ranking.submit(
            reader_id, lambda policy, context: explain.hidden(policy.pipeline, context, limit)
        )
        return hidden or []

    async def languages(self, reader_id: int) -> dict[str, int]:
        counts = await self._ranking.submit(
            reader_id, lambda _, context: context.catalogue.languages.counts(context.posts.visible)
        )
        return {code: count for code, count in (counts or {}).items() if code}

    async def health(self) -> Health:
        encoder, encoder_id = self.active.models.encoder, self.active.models.encoder_id
        sync, successor = self.active.models.sync, self._successor
        async with self._resources.database.transaction() as tx:
            backlog, reembedding = await vectors.backlog(tx, encoder_id), 0
            if successor:
                reembedding = await vectors.backlog(tx, successor.models.encoder_id)
            elif awaited := await stored_models.awaited(tx, encoder.name):
                reembedding = await tuned_vectors.backlog(tx, encoder_id, awaited[1])
        posts = len(sync.state.catalogue)
        return Health(encoder.name, encoder.device, sync.model.id, posts, backlog, reembedding)

    async def embed_batch(self) -> int:
        if embedded := await self.active.embedder.embed_batch():
            return embedded
        if (new := self._successor) and not (embedded := await new.embedder.embed_batch()):
            await new.models.reload()
            self.active, self._successor = new, None
            log.info("Every post is embedded anew: now ranking with %s", new.models.encoder.name)
        return embedded

    async def refresh(self) -> None:
        await self.active.models.refresh()
        catalogue = self.active.models.sync.state.catalogue
        # When either changes, every interest has to be searched for again.
        if self._warm_for != (version := (catalogue.space.calibration, catalogue.removed.sum())):
            self._warm_for = version
            for reader_id in list(self._recent):
                await self._ranking.submit(reader_id, lambda _, one: one.typed.interests)

    async def reload(self) -> None:
        await (models := self.active.models).reload()
        database = self._resources.database
        await vector_index.build(database, models.encoder_id, models.encoder.dimension)


@asynccontextmanager
async def local_recommender(
    resources: ServingResources, encoder_name: str, load_encoder: Callable[[str], Encoder]
) -> AsyncIterator[LocalRecommender]:
    recommender = await _start(resources, encoder_name, load_encoder)
    for load in (russian_dictionary, language_identifier):  # Or they would stall some card.
        await resources.executors.foreground(load)
    try:
        yield recommender
    finally:
        await recommender.active.ranking.finish()


async def _start(
    resources: ServingResources, name: str, load: Callable[[str], Encoder]
) -> LocalRecommender:
    wanted = await Deployment.start(
        resources, await resources.executors.foreground(lambda: load(name))
    )
    async with resources.database.transaction() as tx:
        former = await vectors.encoder_ahead_of(tx, name)
    if former is None:
        return LocalRecommender(resources, wanted)
    try:
        stand_in = await resources.executors.foreground(lambda: load(former))
    except WinnowError:
        log.warning(
            "%s no longer loads, so the feed is short until posts are embedded anew", former
        )
        return LocalRecommender(resources, wanted)
    log.info("Ranking with %s until %s has embedded every post", former, name)
    return LocalRecommender(resources, await Deployment.start(resources, stand_in), wanted)
