"""Trained models from the database, ready to use."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from domain.models import source_names
from domain.posts import Post
from recommender.encoder import document
from recommender.models.stack import Stack
from recommender.state.catalogue import Catalogue
from storage import models, networks, tuned_vectors
from storage.database import Transaction

if TYPE_CHECKING:
    from recommender.networks.tuned_encoder import TunedEncoder


@dataclass(frozen=True)
class TunedVectors:
    """A tuned encoder is too slow to run at each start, so its vectors are kept in Postgres."""

    network: "TunedEncoder"
    encoder_id: int
    networks_id: int

    async def embed_missing(self, tx: Transaction, limit: int) -> int:
        posts = await tuned_vectors.claim_missing(tx, self.encoder_id, self.networks_id, limit)
        if posts:
            await self.embed(tx, posts)
        return len(posts)

    async def embed(self, tx: Transaction, posts: Sequence[Post]) -> None:
        matrix = await asyncio.to_thread(self.network.encoder.documents, list(map(document, posts)))
        ids = [post.id for post in posts]
        await tuned_vectors.store(tx, self.encoder_id, self.networks_id, ids, matrix)

    async def index(self, tx: Transaction, catalogue: Catalogue, post_ids: Sequence[int]) -> None:
        found, matrix = await tuned_vectors.of_posts(tx, self.networks_id, post_ids)
        if found:
            self.network.index_of(catalogue).put(catalogue, catalogue.rows(found), matrix)


@dataclass(frozen=True)
class Version:
    id: int | None = None
    """None for the untrained ranker."""
    stack: Stack = field(default_factory=Stack)
    tuned: TunedVectors | None = None

    @property
    def name(self) -> str:
        return f"model {self.id}" if self.id else "untrained"


async def load_version(tx: Transaction, encoder_id: int, model_id: int | None) -> Version:
    if model_id is None:
        return Version()
    artefact, networks_id = await models.parts(tx, model_id)
    admissions, weights = await networks.served_part(tx, networks_id) if networks_id else ({}, b"")

    def load() -> Version:
        # CatBoost takes a second and 100 MB to import, which a bot without a model is spared.
        from recommender.models.boosted import Boosted
        from recommender.networks.ensemble import Ensemble

        model = Boosted.from_bytes(artefact)
        if not networks_id:
            return Version(model_id, Stack(model))
        ensemble = Ensemble.from_bytes(weights)
        stack = Stack(model, ensemble.networks, source_names(admissions))
        tuned = ensemble.tuned_encoder
        return Version(
            model_id, stack, TunedVectors(tuned, encoder_id, networks_id) if tuned else None
        )

    return await asyncio.to_thread(load)
