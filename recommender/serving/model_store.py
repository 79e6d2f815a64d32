"""Trained models from the database, ready to use."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from recommender.core.encoder import document
from recommender.pipeline.model_bundle import ModelBundle
from recommender.state.catalogue import Catalogue
from winnow.db.database import Transaction
from winnow.db.trained import models, networks, tuned_vectors
from winnow.domain.models import retriever_names
from winnow.domain.posts import Post

if TYPE_CHECKING:
    from recommender.nn.tuned_encoder import TunedEncoder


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
class LoadedModel:
    """A stored model, ready to rank."""

    id: int | None = None
    """None for the untrained ranker."""
    bundle: ModelBundle = field(default_factory=ModelBundle)
    tuned: TunedVectors | None = None

    @property
    def name(self) -> str:
        return f"model {self.id}" if self.id else "untrained"


async def load_model(tx: Transaction, encoder_id: int, model_id: int | None) -> LoadedModel:
    if model_id is None:
        return LoadedModel()
    artefact, networks_id = await models.parts(tx, model_id)
    admissions, weights = await networks.served_part(tx, networks_id) if networks_id else ({}, b"")

    def load() -> LoadedModel:
        # CatBoost takes a second and 100 MB to import, which a bot without a model is spared.
        from recommender.nn.network_set import NetworkSet
        from recommender.ranking.gbdt import GbdtRanker

        model = GbdtRanker.from_bytes(artefact)
        if not networks_id:
            return LoadedModel(model_id, ModelBundle(model))
        ensemble = NetworkSet.from_bytes(weights)
        bundle = ModelBundle(model, ensemble.networks, retriever_names(admissions))
        tuned = ensemble.tuned_encoder
        return LoadedModel(
            model_id, bundle, TunedVectors(tuned, encoder_id, networks_id) if tuned else None
        )

    return await asyncio.to_thread(load)
