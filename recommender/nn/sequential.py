"""What the networks that read a reader's history as a sequence share."""

from collections.abc import Sequence
from functools import cached_property

import torch
from torch import Tensor, nn
from torch.nn import functional

from recommender.context.context import RankingContext
from recommender.core.arrays import Rows
from recommender.core.caches import ByteCache
from recommender.core.devices import for_serving
from recommender.nn.config import TransformerConfig
from recommender.nn.dataset import TrainingData
from recommender.nn.featurizer import ItemFeaturizer
from recommender.nn.layers.kv_cache import IncrementalEncoder, KVCache, NewTokens
from recommender.nn.layers.post_embedding import PostEmbedding
from recommender.nn.layers.transformer import HistoryTransformer, mlp
from recommender.nn.network import IndexedNetwork
from recommender.state.catalogue import Catalogue
from recommender.state.sequence import InteractionSequence


class SequentialNetwork(IndexedNetwork):
    """The index holds each post twice: as an event of a history, then as a candidate."""

    def __init__(self, featurizer: ItemFeaturizer, size: TransformerConfig) -> None:
        super().__init__(featurizer, 2 * size.width, size.history)
        self.size = size
        self.embedding = PostEmbedding(featurizer, size.width)
        self.transformer = HistoryTransformer(size)
        self.tower: nn.Module = mlp(size.width, 2 * size.width, size.width)

    def as_candidates(self, embedded: Tensor) -> Tensor:
        return embedded + self.tower(embedded)

    def post_vectors(self, catalogue: Catalogue, rows: Rows) -> Tensor:
        embedded = self.embedding(self.item_features(catalogue, rows))
        return torch.cat([embedded, self.as_candidates(embedded)], dim=1)

    def embed(self, data: TrainingData, *rows: Tensor) -> Sequence[Tensor]:
        """For training. Each distinct post is embedded once."""
        all_rows = torch.cat([one.flatten() for one in rows])
        distinct, places = torch.unique(all_rows, return_inverse=True)
        embedded = self.embedding(data.posts.take(distinct), data.novelty)
        parts = places.split([one.numel() for one in rows])
        return [
            functional.embedding(part.view_as(one), embedded)
            for part, one in zip(parts, rows, strict=True)
        ]

    def sequence(self, context: RankingContext) -> InteractionSequence:
        return context.profile.sequence(self.size.history)

    def cache(self, context: RankingContext) -> ByteCache:
        return context.user_models.attention

    def to_cache(self, past: KVCache) -> KVCache:
        return past

    def prepare(self, contexts: Sequence[RankingContext]) -> None:
        self.pasts(contexts)

    def pasts(self, contexts: Sequence[RankingContext]) -> list[KVCache]:
        """Each reader's history, read in one batch from where the cache leaves off. That is found
        by content, so neither a changed rating nor a tap that went to another replica is missed."""
        catalogue, cache = contexts[0].catalogue, self.cache(contexts[0])
        index, pasts, batch = self.index_of(catalogue).identity, {}, []
        for reader_id, context in {one.reader.id: one for one in contexts}.items():
            sequence = self.sequence(context)
            events = sequence.fingerprints(catalogue)
            # Taken out, so that a failure half-way leaves nothing half-read behind.
            past = pasts[reader_id] = cache.pop((index, reader_id), None) or KVCache()
            if not past.holds(events):
                # The last event is read again if the history has only become shorter.
                known = min(past.shared_prefix(events), max(len(events) - 1, 0))
                rest = sequence[known:]
                posts = self.indexed(catalogue, rest.rows)[:, : self.size.width]
                inputs = map(torch.from_numpy, (rest.feedback, rest.surfaces))
                batch.append(NewTokens(past, events, known, posts, *inputs))
        self._encoder.encode(batch)
        for reader_id, past in pasts.items():
            cache[index, reader_id] = self.to_cache(past)
        return [pasts[context.reader.id] for context in contexts]

    @cached_property
    def _encoder(self) -> IncrementalEncoder:
        return IncrementalEncoder(for_serving(self.transformer))
