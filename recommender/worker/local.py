"""The Recommender that runs in the caller's process."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import TypeVar

import numpy as np
from cachetools import LRUCache

from domain.cards import Pick
from domain.clock import Clock
from domain.posts import EmbeddedPosts
from domain.verdicts import Stage, Verdict
from recommender.encoder import Encoder, document
from recommender.intake.arrival import LEARN_FROM, ready_to_embed
from recommender.intake.stories import assign_stories
from recommender.interests.suggestions import suggest_interest
from recommender.models.scoring import Model, Untrained
from recommender.ranking import verdicts
from recommender.ranking.feed import build_feed
from recommender.ranking.ranker import Ranker
from recommender.ranking.request import Request, Understanding
from recommender.state.fold import State
from recommender.worker.mirror import Mirror
from storage import models, vectors
from storage.database import Database

log = logging.getLogger(__name__)

T = TypeVar("T")

EMBEDDING_BATCH = 64
THREADS = 8  # One ranks and one embeds; the rest only wait, for the encoder or a language model.
UNTRAINED = "untrained"
READERS_KEPT_WARM = 50


@dataclass(frozen=True)
class Window:
    posts: int
    """How many of the newest posts are live."""
    max_age: timedelta


class LocalRecommender:
    def __init__(
        self,
        database: Database,
        encoder: Encoder,
        encoder_id: int,
        understanding: Understanding,
        window: Window,
        clock: Clock,
        random: np.random.Generator,
        threads: ThreadPoolExecutor,
    ) -> None:
        self._database = database
        self._encoder = encoder
        self._encoder_id = encoder_id
        self._ranker = Ranker(UNTRAINED, understanding, build_feed(Untrained(), window.max_age))
        self._window = window
        self._clock = clock
        self._random = random
        self._threads = threads
        self._mirror = self._empty_mirror()
        self._recent: LRUCache[int, None] = LRUCache(READERS_KEPT_WARM)
        self._warm_for: object = None
        self._state_lock = asyncio.Lock()
        self._embedding_lock = asyncio.Lock()
        self._model_lock = asyncio.Lock()

    async def next(self, reader_id: int) -> Pick | None:
        self._recent[reader_id] = None
        return await self._ask(reader_id, lambda request: self._ranker.pick(request))

    async def count_matches(self, reader_id: int, phrases: Sequence[str]) -> list[int]:
        def count(request: Request) -> list[int]:
            found = request.understanding.search.relevance(phrases, request.scope)
            return [int(relevance.close_matches.sum()) for relevance in found]

        return await self._ask(reader_id, count, phrases) or [0] * len(phrases)

    async def suggest_interest(self, reader_id: int, liked_post_id: int) -> str | None:
        return await self._ask(reader_id, lambda request: suggest_interest(request, liked_post_id))

    async def explain(self, reader_id: int, link: str) -> Verdict:
        explain = partial(verdicts.explain, self._ranker.pipeline, link=link)
        return await self._ask(reader_id, explain) or Verdict(Stage.UNKNOWN)

    async def hidden(self, reader_id: int, limit: int) -> list[Verdict]:
        return (
            await self._ask(reader_id, partial(verdicts.hidden, self._ranker.pipeline, limit=limit))
            or []
        )

    async def languages(self, reader_id: int) -> dict[str, int]:
        counts = await self._ask(
            reader_id, lambda asked: asked.catalogue.languages.counts(asked.visible)
        )
        return {code: count for code, count in (counts or {}).items() if code}

    async def backlog(self) -> int:
        async with self._database.transaction() as tx:
            return await vectors.backlog(tx, self._encoder_id)

    async def embed_batch(self) -> int:
        async with self._embedding_lock, self._database.transaction() as tx:
            posts = await vectors.claim_unembedded(tx, self._encoder_id, EMBEDDING_BATCH)
            if not posts:
                return 0
            latest = await vectors.latest_of_sources(tx, {p.source_id for p in posts}, LEARN_FROM)
            ready = await self._off_loop(lambda: ready_to_embed(posts, latest))
            raw = await self._off_loop(lambda: self._encoder.documents(list(map(document, ready))))
            async with self._state_lock:
                mirror = self._mirror
                await mirror.catch_up()
                stories = await self._off_loop(
                    lambda: assign_stories(mirror.state.catalogue, ready, raw)
                )
            await vectors.store(tx, self._encoder_id, posts, EmbeddedPosts(ready, raw, stories))
        return len(posts)

    async def refresh(self) -> None:
        await self._adopt_serving_model()
        async with self._state_lock:
            await self._mirror.catch_up()
        if self._mirror.is_due_for_reload:
            await self.reload()
        if self._warm_for is not self._mirror.state.catalogue.version:
            self._warm_for = self._mirror.state.catalogue.version
            for reader_id in list(self._recent):
                await self._ask(reader_id, lambda request: request.interests)

    async def reload(self) -> None:
        await self._adopt_serving_model()
        self._mirror = await self._empty_mirror().load()

    async def _adopt_serving_model(self) -> None:
        async with self._model_lock, self._database.transaction() as tx:
            serving = await models.serving_id(tx, self._encoder.name)
            name = f"model {serving}" if serving else UNTRAINED
            if name == self._ranker.name:
                return
            model: Model = Untrained()
            if serving:
                model = await self._off_loop(partial(_load, await models.artefact(tx, serving)))
            feed = build_feed(model, self._window.max_age)
            self._ranker = Ranker(name, self._ranker.understanding, feed)
            log.info("Now ranking with %s", name)

    def _empty_mirror(self) -> Mirror:
        state = State(self._encoder.dimension)
        return Mirror(self._database, self._encoder_id, state, self._window.posts, self._off_loop)

    async def _ask(
        self, reader_id: int, work: Callable[[Request], T], phrases: Sequence[str] = ()
    ) -> T | None:
        """None while there are no posts at all."""
        async with self._state_lock:
            mirror = self._mirror
            reader = await mirror.reader(reader_id)
        if not len(mirror.state.catalogue):
            return None
        preferences = reader.preferences
        interests = list(preferences.interests.values())
        others = [*preferences.exclusions.values(), *phrases]
        await self._off_loop(lambda: self._ranker.understanding.prepare(interests, others))
        async with self._state_lock:
            request = self._ranker.request(mirror.state, reader, self._clock(), self._random)
            return await self._off_loop(lambda: work(request))

    async def _off_loop(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)


def _load(artefact: bytes) -> Model:
    # CatBoost takes a second and 100 MB to import, which a bot without a model is spared.
    from recommender.models.boosted import Boosted

    return Boosted.from_bytes(artefact)


@asynccontextmanager
async def local_recommender(
    database: Database,
    encoder: Encoder,
    understanding: Understanding,
    window: Window,
    clock: Clock,
    random: np.random.Generator,
) -> AsyncIterator[LocalRecommender]:
    async with database.transaction() as tx:
        encoder_id = await vectors.encoder_id(tx, encoder.name)
    # Its own threads, so that a card never queues behind the parsing of feeds.
    with ThreadPoolExecutor(THREADS, "recommender") as threads:
        recommender = LocalRecommender(
            database, encoder, encoder_id, understanding, window, clock, random, threads
        )
        await recommender.reload()
        yield recommender
