"""The Recommender that runs in the caller's process."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import TypeVar

import numpy as np

from domain.cards import Pick
from domain.clock import Clock
from domain.posts import EmbeddedPosts
from recommender.encoder import Encoder, document
from recommender.interests.suggestions import suggest_interest
from recommender.ranking.ranker import Ranker
from recommender.ranking.request import Request
from recommender.state.fold import State
from recommender.worker.mirror import Mirror
from storage import vectors
from storage.database import Database

T = TypeVar("T")

EMBEDDING_BATCH = 64
THREADS = 8  # One ranks and one embeds; the rest only wait, for the encoder or a language model.


class LocalRecommender:
    def __init__(
        self,
        database: Database,
        encoder: Encoder,
        encoder_id: int,
        ranker: Ranker,
        window: int,
        clock: Clock,
        random: np.random.Generator,
        threads: ThreadPoolExecutor,
    ) -> None:
        self._database = database
        self._encoder = encoder
        self._encoder_id = encoder_id
        self._ranker = ranker
        self._window = window
        self._clock = clock
        self._random = random
        self._threads = threads
        self._mirror = self._empty_mirror()
        self._state_lock = asyncio.Lock()
        self._embedding_lock = asyncio.Lock()

    async def next(self, reader_id: int) -> Pick | None:
        picks = await self._ask(reader_id, lambda request: self._ranker.picks(request, 1))
        return picks[0] if picks else None

    async def count_matches(self, reader_id: int, phrases: Sequence[str]) -> list[int]:
        def count(request: Request) -> list[int]:
            found = request.understanding.search.relevance(phrases, request.scope)
            return [int(relevance.matches.sum()) for relevance in found]

        return await self._ask(reader_id, count, phrases) or [0] * len(phrases)

    async def suggest_interest(self, reader_id: int, liked_post_id: int) -> str | None:
        return await self._ask(reader_id, lambda request: suggest_interest(request, liked_post_id))

    async def backlog(self) -> int:
        async with self._database.transaction() as tx:
            return await vectors.backlog(tx, self._encoder_id)

    async def embed_batch(self) -> int:
        async with self._embedding_lock, self._database.transaction() as tx:
            posts = await vectors.claim_unembedded(tx, self._encoder_id, EMBEDDING_BATCH)
            if not posts:
                return 0
            raw = await self._off_loop(lambda: self._encoder.documents(list(map(document, posts))))
            stories = [post.id for post in posts]
            await vectors.store(tx, self._encoder_id, EmbeddedPosts(posts, raw, stories))
        return len(posts)

    async def refresh(self) -> None:
        async with self._state_lock:
            await self._mirror.catch_up()
        if self._mirror.is_due_for_reload:
            await self.reload()

    async def reload(self) -> None:
        """The old mirror serves until the new one is ready."""
        self._mirror = await self._empty_mirror().load()

    def _empty_mirror(self) -> Mirror:
        state = State(self._encoder.dimension)
        return Mirror(self._database, self._encoder_id, state, self._window, self._off_loop)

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


@asynccontextmanager
async def local_recommender(
    database: Database,
    encoder: Encoder,
    ranker: Ranker,
    window: int,
    clock: Clock,
    random: np.random.Generator,
) -> AsyncIterator[LocalRecommender]:
    async with database.transaction() as tx:
        encoder_id = await vectors.encoder_id(tx, encoder.name)
    # Its own threads, so that a card never queues behind the parsing of feeds.
    with ThreadPoolExecutor(THREADS, "recommender") as threads:
        recommender = LocalRecommender(
            database, encoder, encoder_id, ranker, window, clock, random, threads
        )
        await recommender.reload()
        yield recommender
