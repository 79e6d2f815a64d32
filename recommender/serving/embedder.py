"""Gives stored posts their vectors and their stories."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from recommender.core.encoder import document
from recommender.enrichment.clustering import assign_stories
from recommender.enrichment.preprocess import LEARN_FROM, ready_to_embed
from recommender.serving.model_manager import ModelManager
from recommender.serving.model_store import LoadedModel, load_model
from recommender.serving.resources import ServingResources
from recommender.state.store import FeatureStore
from winnow.db.content import sources, vectors
from winnow.db.trained import models, networks
from winnow.domain.posts import OPENING_CHARS, EmbeddedPosts, Post

log = logging.getLogger(__name__)

EMBEDDING_BATCH = 64


class Embedder:
    """Works through the posts that wait for a vector, newest first."""

    def __init__(self, resources: ServingResources, models: ModelManager) -> None:
        self._resources, self._models = resources, models
        self._encoder, self._encoder_id = models.encoder, models.encoder_id
        self._awaited = LoadedModel()
        self._lock = asyncio.Lock()

    async def embed_batch(self) -> int:
        async with self._lock:
            embedded = await self._embed_new() or await self._embed_tuned()
        await self._models.reload_if_due()
        return embedded

    async def _embed_new(self) -> int:
        background = self._resources.executors.background
        async with self._resources.database.transaction() as tx:
            if not (posts := await vectors.claim_unembedded(tx, self._encoder_id, EMBEDDING_BATCH)):
                return 0
            latest = await vectors.latest_of_sources(tx, {p.source_id for p in posts}, LEARN_FROM)
            ready, raw = await background(lambda: self._encode(posts, latest))
            sync = await self._models.catch_up()
            companions = await sources.companions(tx, {post.source_id for post in posts})
            async with sync.posts_lock:
                stories = await background(lambda: _stories(sync.state, ready, raw, companions))
            await vectors.store(tx, self._encoder_id, posts, EmbeddedPosts(ready, raw, stories))
            if sync.model.tuned:
                await sync.model.tuned.embed(tx, ready)
        return len(posts)

    def _encode(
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
        first, second = (self._encode(part, latest) for part in (posts[:half], posts[half:]))
        return first[0] + second[0], np.vstack([first[1], second[1]])

    async def _embed_tuned(self) -> int:
        """A promoted model with a tuned encoder starts to serve once every post has its vector."""
        serving = (await self._models.catch_up()).model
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
