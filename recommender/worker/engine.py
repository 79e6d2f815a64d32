"""Everything that rests on one encoder: its vectors, the live window, and the serving model."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Self, TypeVar

import numpy as np

from domain.clock import Clock
from domain.experiments import Variant
from domain.health import Health
from domain.posts import EmbeddedPosts
from recommender.encoder import Encoder, document
from recommender.intake.arrival import LEARN_FROM, ready_to_embed
from recommender.intake.stories import assign_stories
from recommender.ranking.ranker import Ranker
from recommender.ranking.request import Request, Understanding
from recommender.ranking.variants import build_ranker
from recommender.state.fold import State
from recommender.worker.mirror import Mirror
from recommender.worker.versions import Version, load_version
from storage import models, networks, tuned_vectors, vectors
from storage.database import Database

log = logging.getLogger(__name__)

T = TypeVar("T")

EMBEDDING_BATCH = 64


@dataclass(frozen=True)
class Window:
    posts: int
    """How many of the newest posts are live."""
    max_age: timedelta


@dataclass(frozen=True)
class Workshop:
    """What engines share."""

    database: Database
    understand: Callable[[Encoder], Understanding]
    window: Window
    clock: Clock
    random: np.random.Generator
    threads: Executor

    async def off_loop(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self.threads, work)


@dataclass(frozen=True)
class _Live:
    """Replaced as a whole, so that a model never meets another model's index."""

    version: Version
    mirror: Mirror
    ranker: Callable[[Variant, timedelta], Ranker]


class Engine:
    def __init__(self, shop: Workshop, encoder: Encoder, encoder_id: int) -> None:
        self.encoder = encoder
        self._shop = shop
        self.encoder_id = encoder_id
        self._understanding = shop.understand(encoder)
        self._live = self._assemble(Version())
        self._awaited = Version()
        self._state_lock = asyncio.Lock()
        self._embedding_lock = asyncio.Lock()
        self._loading_lock = asyncio.Lock()

    @classmethod
    async def start(cls, shop: Workshop, encoder: Encoder) -> Self:
        async with shop.database.transaction() as tx:
            engine = cls(shop, encoder, await vectors.encoder_id(tx, encoder.name))
        await engine.reload()
        return engine

    @property
    def catalogue_version(self) -> object:
        return self._live.mirror.state.catalogue.version

    async def ask(
        self,
        reader_id: int,
        work: Callable[[Ranker, Request], T],
        phrases: Sequence[str] = (),
        variant: Variant = Variant.SERVED,
        max_age: timedelta | None = None,
    ) -> T | None:
        """None while there are no posts at all."""
        shop = self._shop
        async with self._state_lock:
            live = self._live
            reader = await live.mirror.reader(reader_id)
        if not len(live.mirror.state.catalogue):
            return None
        interests = list(reader.preferences.interests.values())
        others = [*reader.preferences.exclusions.values(), *phrases]
        ranker = live.ranker(variant, max(max_age or timedelta(), shop.window.max_age))
        await shop.off_loop(lambda: ranker.understanding.prepare(interests, others))
        async with self._state_lock:
            request = ranker.request(live.mirror.state, reader, shop.clock(), shop.random)
            return await shop.off_loop(lambda: work(ranker, request))

    async def hold(self, post_id: int) -> None:
        async with self._state_lock:
            await self._live.mirror.hold(post_id)

    async def refresh(self) -> None:
        async with self._state_lock:
            await self._live.mirror.catch_up()
            await self._index(self._live)
        await self.reload(only_if_due=True)

    async def reload(self, *, only_if_due: bool = False) -> None:
        async with self._loading_lock:
            version = self._live.version
            async with self._shop.database.transaction() as tx:
                if (serving := await models.serving_id(tx, self.encoder.name)) != version.id:
                    version = await load_version(tx, self.encoder_id, serving)
                    log.info("Now ranking with %s", version.name)
                elif only_if_due and not self._live.mirror.is_due_for_reload:
                    return
            if self._live.mirror.holds_erased_readers:
                self.encoder.forget_phrases()
                self._understanding = self._shop.understand(self.encoder)
            live = self._assemble(version)
            await live.mirror.load()
            await self._index(live)
            self._live = live

    async def health(self) -> Health:
        live = self._live
        async with self._shop.database.transaction() as tx:
            awaited = await models.awaited(tx, self.encoder.name)
            return Health(
                self.encoder.name,
                self.encoder.device,
                live.version.id,
                len(live.mirror.state.catalogue),
                await vectors.backlog(tx, self.encoder_id),
                await tuned_vectors.backlog(tx, self.encoder_id, awaited[1]) if awaited else 0,
            )

    async def embed_batch(self) -> int:
        async with self._embedding_lock:
            embedded = await self._embed_new() or await self._embed_tuned()
        if self._live.mirror.is_due_for_reload:
            await self.reload(only_if_due=True)
        return embedded

    async def _embed_new(self) -> int:
        off_loop = self._shop.off_loop
        async with self._shop.database.transaction() as tx:
            if not (posts := await vectors.claim_unembedded(tx, self.encoder_id, EMBEDDING_BATCH)):
                return 0
            latest = await vectors.latest_of_sources(tx, {p.source_id for p in posts}, LEARN_FROM)
            ready = await off_loop(lambda: ready_to_embed(posts, latest))
            raw = await off_loop(lambda: self.encoder.documents(list(map(document, ready))))
            async with self._state_lock:
                live = self._live
                await live.mirror.catch_up()
                catalogue = live.mirror.state.catalogue
                stories = await off_loop(lambda: assign_stories(catalogue, ready, raw))
            await vectors.store(tx, self.encoder_id, posts, EmbeddedPosts(ready, raw, stories))
            if live.version.tuned:
                await live.version.tuned.embed(tx, ready)
        return len(posts)

    async def _embed_tuned(self) -> int:
        """A promoted model with a tuned encoder starts to serve once every post has its vector."""
        async with self._shop.database.transaction() as tx:
            awaited, _ = await models.awaited(tx, self.encoder.name) or (None, None)
            if awaited != self._awaited.id:
                self._awaited = await load_version(tx, self.encoder_id, awaited)
            for tuned in filter(None, (self._live.version.tuned, self._awaited.tuned)):
                if embedded := await tuned.embed_missing(tx, EMBEDDING_BATCH):
                    return embedded
            if self._awaited.tuned:
                await networks.mark_ready(tx, self._awaited.tuned.networks_id)
                self._awaited = Version()
        return 0

    def _assemble(self, version: Version) -> _Live:
        shop, state = self._shop, State(self.encoder.dimension)

        @cache
        def ranker(variant: Variant, max_age: timedelta) -> Ranker:
            parts = version.name, version.stack, self.encoder, self._understanding
            return build_ranker(variant, *parts, max_age)

        mirror = Mirror(
            shop.database, self.encoder_id, state, shop.window.posts, version, shop.off_loop
        )
        return _Live(version, mirror, ranker)

    async def _index(self, live: _Live) -> None:
        if live.version.stack.networks:
            await self._shop.off_loop(lambda: live.version.stack.index(live.mirror.state.catalogue))
