"""A feed that needs no encoder and no trained model.

pgvector finds the posts nearest to the reader's phrases, whose vectors were stored earlier. They
join the newest posts, and all pass the very filters of the full feed. A muted topic is outlined by
the posts around it, so for a reader who has one the whole live window is loaded.
"""

import asyncio
from collections.abc import Hashable, Sequence
from datetime import timedelta

import numpy as np
from cachetools import TTLCache
from numpy.typing import NDArray

from recommender.context.user_models import build_user_models
from recommender.interests.search_ranking import MOST_BY_WORD
from recommender.pipeline.model_bundle import ModelBundle
from recommender.serving.model_store import LoadedModel
from recommender.serving.resources import ServingResources
from recommender.serving.search.muted_results import muted_posts
from recommender.serving.state_sync import CACHED_READERS, StateSync
from winnow.db.accounts import phrases
from winnow.db.accounts.phrases import Meanings
from winnow.db.content import posts, search, vectors
from winnow.db.interactions import events
from winnow.domain.cards import Fallback, Recommendation
from winnow.domain.errors import RankingUnavailable
from winnow.domain.experiments import Variant

NEWEST_POSTS = 1000
NEAREST_POSTS = 30
CARDS_PER_SEARCH, SEARCH_SECONDS = 10, 300
"""How long a phrase's nearest posts last. Finding them takes several times as long as a card."""
CARDS_REMEMBERED = 500
"""A story is known to have been told only while the post that told it is held."""
_CANNOT_MUTE = (
    "A topic was muted while the models were away, and only they can tell what it covers."
)


class _StoredPhrases:
    """In place of an encoder. A phrase that was typed after it went has no direction, and is
    searched for by its words and by the posts that hold them."""

    name = device = "stored"

    def __init__(self, dimension: int) -> None:
        self.dimension = dimension
        self.meanings: Meanings = {}
        self.undirected = set[str]()

    def phrases(self, texts: Sequence[str]) -> NDArray[np.float32]:
        self.undirected.update(text for text in texts if text not in self.meanings)
        unknown = np.zeros(self.dimension)
        return np.array([self.meanings.get(text, unknown) for text in texts], np.float32)

    def documents(self, texts: Sequence[str]) -> NDArray[np.float32]:
        raise NotImplementedError

    def forget_phrases(self) -> None:
        self.meanings = {}


class _FallbackIndex:
    """The newest posts of one encoder, and those that readers' phrases have added to them."""

    def __init__(
        self, resources: ServingResources, encoder_id: int, dimension: int, is_whole: bool
    ) -> None:
        self.is_whole = is_whole
        self._resources, self._encoder_id = resources, encoder_id
        self._encoder = _StoredPhrases(dimension)
        self._user_models = build_user_models(self._encoder)
        self._searched: TTLCache[Hashable, bool] = TTLCache(CACHED_READERS, SEARCH_SECONDS)
        self.sync = StateSync(resources, encoder_id, dimension, LoadedModel())

    @property
    def is_stale(self) -> bool:
        is_overgrown = len(self.sync.state.catalogue) > 2 * self._resources.window.posts
        return self.sync.is_due_for_reload or is_overgrown

    async def page(self, reader_id: int, count: int, max_age: timedelta) -> list[Recommendation]:
        resources, nearest = self._resources, list[int]()
        reader = (await self.sync.readers([reader_id]))[reader_id]
        async with resources.database.transaction() as tx:
            meanings = await phrases.of_reader(tx, reader_id, self._encoder_id)
            if not meanings.keys() >= set(reader.preferences.exclusions.values()):
                raise RankingUnavailable(_CANNOT_MUTE)
            occasion = reader_id, len(reader.seen) // CARDS_PER_SEARCH, max_age
            if occasion not in self._searched:
                since = resources.clock() - max_age
                for vector in meanings.values():
                    nearest += await search.unread_by_meaning(
                        tx, reader_id, self._encoder_id, vector, since, NEAREST_POSTS
                    )
                self._searched[occasion] = True
        self._encoder.meanings = meanings
        if not self._encoder.undirected.isdisjoint(meanings):
            # Searches are shared, and one was made for a reader who had no vector for its phrase.
            self._encoder.undirected.clear()
            self._user_models.forget_posts()
        await self.sync.catch_up([*nearest, *reader.latest_seen(CARDS_REMEMBERED)])
        reader = (await self.sync.readers([reader_id]))[reader_id]  # Reads them for mutes too.
        policy = ModelBundle().policy(Fallback.PLAIN, self._user_models, max_age)
        context = policy.context(self.sync.state, reader, resources.clock(), resources.random)
        return await resources.executors.foreground(lambda: policy.page(context, count))


class FallbackRecommender:
    """Those of the Recommender's methods that can do without the models."""

    def __init__(self, resources: ServingResources, encoder_name: str) -> None:
        self._resources = resources
        self._encoder_name = encoder_name
        self._index: _FallbackIndex | None = None
        self._lock = asyncio.Lock()

    async def next(
        self, reader_id: int, variant: Variant = Variant.SERVED
    ) -> Recommendation | None:
        return next(iter(await self.page(reader_id, 1, None)), None)

    async def page(
        self, reader_id: int, count: int, max_age: timedelta | None
    ) -> list[Recommendation]:
        needs_whole = await self.has_muted_topics(reader_id)
        async with self._lock:
            index = self._index
            if index is None or index.is_stale or needs_whole > index.is_whole:
                self._index = await self._load(needs_whole)
            max_age = self._resources.window.age_limit(max_age)
            return await self._index.page(reader_id, count, max_age) if self._index else []

    async def search(self, reader_id: int, text: str) -> list[int]:
        async with self._resources.database.transaction() as tx:
            found = await search.by_word(tx, reader_id, text, MOST_BY_WORD)
            whole = await posts.whole(tx, found)
            muted = await muted_posts(tx, self._resources.executors, reader_id, text, whole)
        return [post_id for post_id in found if post_id not in muted]

    async def has_muted_topics(self, reader_id: int) -> bool:
        async with self._resources.database.transaction() as tx:
            return bool((await events.preferences(tx, reader_id)).exclusions)

    async def _load(self, is_whole: bool) -> _FallbackIndex | None:
        async with self._resources.database.transaction() as tx:
            name = await vectors.encoder_ahead_of(tx, self._encoder_name) or self._encoder_name
            encoder_id = await vectors.encoder_id(tx, name)
            sample = await vectors.newest(tx, encoder_id, 1)
        if not sample.posts:
            return None
        index = _FallbackIndex(self._resources, encoder_id, sample.vectors.shape[1], is_whole)
        await index.sync.load(None if is_whole else min(NEWEST_POSTS, self._resources.window.posts))
        return index
