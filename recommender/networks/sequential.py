"""What the networks that read a timeline share."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from recommender.arrays import Rows
from recommender.networks.lessons import Lessons
from recommender.networks.network import IndexedNetwork
from recommender.networks.post_embedding import PostEmbedding
from recommender.networks.transformer import HistoryTransformer, perceptron
from recommender.networks.vocabulary import Vocabulary
from recommender.networks.windows import Events
from recommender.state.catalogue import Catalogue
from recommender.state.timeline import Timeline
from recommender.training.recipe import Size


class SequentialNetwork(IndexedNetwork):
    """The index holds each post twice: as an event of a history, then as a candidate."""

    def __init__(self, vocabulary: Vocabulary, size: Size) -> None:
        super().__init__(vocabulary, 2 * size.width, size.history)
        self.size = size
        self.embedding = PostEmbedding(vocabulary, size.width)
        self.transformer = HistoryTransformer(size)
        self.tower: nn.Module = perceptron(size.width, 2 * size.width, size.width)

    def as_candidates(self, embedded: Tensor) -> Tensor:
        return embedded + self.tower(embedded)

    def post_vectors(self, catalogue: Catalogue, rows: Rows) -> Tensor:
        embedded = self.embedding(self.describe(catalogue, rows))
        return torch.cat([embedded, self.as_candidates(embedded)], dim=1)

    def embed(self, lessons: Lessons, *rows: Tensor) -> Sequence[Tensor]:
        """For training. Each distinct post is embedded once."""
        distinct, places = torch.unique(
            torch.cat([one.flatten() for one in rows]), return_inverse=True
        )
        embedded = self.embedding(lessons.posts.take(distinct), lessons.novelty)
        parts = places.split([one.numel() for one in rows])
        return [
            functional.embedding(part.view_as(one), embedded)
            for part, one in zip(parts, rows, strict=True)
        ]

    def states(self, catalogue: Catalogue, timeline: Timeline) -> Tensor:
        """For serving: a batch of one."""
        posts = self.indexed(catalogue, timeline.rows)[None, :, : self.size.width]
        events = Events.padded([timeline], self.device)
        return self.transformer(
            torch.as_tensor(posts, device=self.device), events.feedback, events.contexts
        )
