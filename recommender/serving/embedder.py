"""Gives stored posts their vectors and their stories."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from recommender.core.encoder import Encoder, document
from recommender.enrichment.clustering import assign_stories
from recommender.enrichment.preprocess import LEARN_FROM, ready_to_embed
from recommender.serving.model_store import LoadedModel, load_model
from recommender.serving.resources import ServingResources
from recommender.serving.state_sync import StateSync
from recommender.state.store import FeatureStore
from winnow.db.content import sources, vectors
from winnow.db.trained import models, networks
from winnow.domain.posts import OPENING_CHARS, EmbeddedPosts, Post

log = logging.getLogger(__name__)

EMBEDDING_BATCH = 64


class Embedder:
    def __init__(
        self,
        resources: ServingResources,
        encoder: Encoder,
        encoder_id: int,
        current_mirror: Callable[[], Awaitable[StateSync]],
    ) -> None:
        self._resources = resources
        self._encoder = encoder
        self._encoder_id = encoder_id
        self._current_mirror = current_mirror
        self._awaited = LoadedModel()
        self._turn = asyncio.Lock()

    async def embed_batch(self) -> int:
        async with self._turn:
            return await self._embed_new() or await self._embed_tuned()

    async def _embed_new(self) -> int:
        background = self._resources.threads.background
        async with self._resources.database.transaction() as tx:
            if not (posts := await vectors.claim_unembedded(tx, self._encoder_id, EMBEDDING_BATCH)):
                return 0
            latest = await vectors.latest_of_sources(tx, {p.source_id for p in posts}, LEARN_FROM)
            ready, raw = await background(lambda: self._read(posts, latest))
            sync = await self._current_mirror()
            companions = await sources.companions(tx, {post.source_id for post in posts})
            async with sync.posts_lock:
                stories = await background(lambda: _stories(sync.state, ready, raw, companions))
            await vectors.store(tx, self._encoder_id, posts, EmbeddedPosts(ready, raw, stories))
            if sync.version.tuned:
                await sync.version.tuned.embed(tx, ready)
        return len(posts)

    def _read(
        self, posts: Sequence[Post], latest: Sequence[Post]
    ) -> tuple[list[Post], NDArray[np.float32]]:
        """A post that always fails is found by halving, and gets the vector of an empty text. It
        would otherwise head the queue for ever."""
        try:
            ready = ready_to_embed(posts, latest)
            return ready, np.asarray_chkfinite(self._encoder.documents(list(map(document, ready))))
        except Exception as error:
            # If this fails too, the encoder is at fault and no post is.
            blank = np.asarray_chkfinite(self._encoder.documents([""]))
            if len(posts) == 1:
                log.warning("Post %d cannot be embedded: %s", posts[0].id, type(error).__name__)
                return [replace(posts[0], text=posts[0].text[:OPENING_CHARS])], blank
        half = len(posts) // 2
        first, second = (self._read(part, latest) for part in (posts[:half], posts[half:]))
        return first[0] + second[0], np.vstack([first[1], second[1]])

    async def _embed_tuned(self) -> int:
        """A promoted model with a tuned encoder starts to serve once every post has its vector."""
        serving = (await self._current_mirror()).version
        async with self._resources.database.transaction() as tx:
            awaited, _ = await models.awaited(tx, self._encoder.name) or (None, None)
            if awaited != self._awaited.id:
                self._awaited = await load_model(tx, self._encoder_id, awaited)
            for tuned in filter(None, (serving.tuned, self._awaited.tuned)):
                if embedded := await tuned.embed_missing(tx, EMBEDDING_BATCH):
                    return embedded
            if self._awaited.tuned:
                await networks.mark_ready(tx, self._awaited.tuned.networks_id)
                self._awaited = LoadedModel()
        return 0


def _stories(
    state: FeatureStore,
    posts: Sequence[Post],
    raw: NDArray[np.float32],
    companions: Mapping[int, frozenset[int]],
) -> list[int]:
    """A post may join only the story of one that all of its readers can see."""
    groups, stories = defaultdict(list), np.zeros(len(posts), np.int64)
    for place, post in enumerate(posts):
        groups[companions.get(post.source_id, frozenset())].append(place)
    for private_sources, places in groups.items():
        stories[places] = assign_stories(
            state.catalogue_for(private_sources),
            [posts[place] for place in places],
            raw[places],
            state.seen_with(private_sources),
        )
    return stories.tolist()
