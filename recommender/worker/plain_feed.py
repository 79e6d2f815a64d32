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

from domain.cards import Fallback, Pick
from domain.errors import RankingUnavailable
from domain.experiments import Variant
from recommender.interests.searching import MOST_BY_WORD
from recommender.models.stack import Stack
from recommender.ranking.assembly import build_understanding
from recommender.worker.mirror import CACHED_READERS, Mirror
from recommender.worker.muted_results import muted_posts
from recommender.worker.versions import Version
from recommender.worker.workshop import Workshop
from storage import events, phrases, posts, search, vectors
from storage.phrases import Meanings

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


class _Shelf:
    """The newest posts of one encoder, and those that readers' phrases have added to them."""

    def __init__(self, shop: Workshop, encoder_id: int, dimension: int, is_whole: bool) -> None:
        self.is_whole = is_whole
        self._shop, self._encoder_id = shop, encoder_id
        self._encoder = _StoredPhrases(dimension)
        self._understanding = build_understanding(self._encoder)
        self._searched: TTLCache[Hashable, bool] = TTLCache(CACHED_READERS, SEARCH_SECONDS)
        self.mirror = Mirror(shop, encoder_id, dimension, Version())

    @property
    def is_spent(self) -> bool:
        is_overgrown = len(self.mirror.state.catalogue) > 2 * self._shop.window.posts
        return self.mirror.is_due_for_reload or is_overgrown

    async def page(self, reader_id: int, count: int, max_age: timedelta) -> list[Pick]:
        shop, nearest = self._shop, list[int]()
        reader = (await self.mirror.readers([reader_id]))[reader_id]
        async with shop.database.transaction() as tx:
            meanings = await phrases.of_reader(tx, reader_id, self._encoder_id)
            if not meanings.keys() >= set(reader.preferences.exclusions.values()):
                raise RankingUnavailable(_CANNOT_MUTE)
            occasion = reader_id, len(reader.seen) // CARDS_PER_SEARCH, max_age
            if occasion not in self._searched:
                since = shop.clock() - max_age
                for vector in meanings.values():
                    nearest += await search.unread_by_meaning(
                        tx, reader_id, self._encoder_id, vector, since, NEAREST_POSTS
                    )
                self._searched[occasion] = True
        self._encoder.meanings = meanings
        if not self._encoder.undirected.isdisjoint(meanings):
            # Searches are shared, and one was made for a reader who had no vector for its phrase.
            self._encoder.undirected.clear()
            self._understanding.forget_posts()
        await self.mirror.catch_up([*nearest, *reader.latest_seen(CARDS_REMEMBERED)])
        reader = (await self.mirror.readers([reader_id]))[reader_id]  # Reads them for mutes too.
        ranker = Stack().ranker(Fallback.PLAIN, self._understanding, max_age)
        request = ranker.request(self.mirror.state, reader, shop.clock(), shop.random)
        return await shop.threads.now(lambda: ranker.page(request, count))


class PlainFeed:
    """Those of the Recommender's methods that can do without the models."""

    def __init__(self, shop: Workshop, encoder_name: str) -> None:
        self._shop = shop
        self._encoder_name = encoder_name
        self._shelf: _Shelf | None = None
        self._turn = asyncio.Lock()

    async def next(self, reader_id: int, variant: Variant) -> Pick | None:
        return next(iter(await self.page(reader_id, 1, None)), None)

    async def page(self, reader_id: int, count: int, max_age: timedelta | None) -> list[Pick]:
        needs_whole = await self.has_muted_topics(reader_id)
        async with self._turn:
            shelf = self._shelf
            if shelf is None or shelf.is_spent or needs_whole > shelf.is_whole:
                self._shelf = await self._load(needs_whole)
            max_age = self._shop.window.age_limit(max_age)
            return await self._shelf.page(reader_id, count, max_age) if self._shelf else []

    async def search(self, reader_id: int, text: str) -> list[int]:
        async with self._shop.database.transaction() as tx:
            found = await search.by_word(tx, reader_id, text, MOST_BY_WORD)
            whole = await posts.whole(tx, found)
            muted = await muted_posts(tx, self._shop.threads, reader_id, text, whole)
        return [post_id for post_id in found if post_id not in muted]

    async def has_muted_topics(self, reader_id: int) -> bool:
        async with self._shop.database.transaction() as tx:
            return bool((await events.preferences(tx, reader_id)).exclusions)

    async def _load(self, is_whole: bool) -> _Shelf | None:
        async with self._shop.database.transaction() as tx:
            name = await vectors.encoder_ahead_of(tx, self._encoder_name) or self._encoder_name
            encoder_id = await vectors.encoder_id(tx, name)
            sample = await vectors.newest(tx, encoder_id, 1)
        if not sample.posts:
            return None
        shelf = _Shelf(self._shop, encoder_id, sample.vectors.shape[1], is_whole)
        await shelf.mirror.load(None if is_whole else min(NEWEST_POSTS, self._shop.window.posts))
        return shelf
