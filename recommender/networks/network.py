"""What all networks share: a vector for each post, kept for as long as the post is unchanged."""

from abc import ABC, abstractmethod
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn

from recommender.arrays import Column, Floats, Rows
from recommender.networks.vocabulary import Posts, Vocabulary
from recommender.ranking.request import Reading, Request
from recommender.state.catalogue import Catalogue

POSTS_AT_ONCE = 4096


class PostIndex:
    """One network's vectors for one catalogue."""

    def __init__(self, width: int) -> None:
        self.vectors = Column(np.float32, width)
        self._revisions = Column(np.int64)

    def outdated(self, catalogue: Catalogue, rows: Rows) -> Rows:
        self.vectors.grow(len(catalogue))
        self._revisions.grow(len(catalogue))
        return rows[self._revisions.values[rows] != catalogue.revisions[rows]]

    def put(self, catalogue: Catalogue, rows: Rows, vectors: Floats) -> None:
        self.vectors.put(rows, vectors)
        self._revisions.put(rows, catalogue.revisions[rows])


class IndexedNetwork(nn.Module, ABC):
    """It owns its indices, so they are built for it and replaced with it."""

    def __init__(self, vocabulary: Vocabulary, index_width: int, history: int = 0) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.history = history
        self._index_width = index_width
        self._indices: WeakKeyDictionary[Catalogue, PostIndex] = WeakKeyDictionary()

    @abstractmethod
    def read(self, request: Request) -> Reading: ...

    @abstractmethod
    def post_vectors(self, catalogue: Catalogue, rows: Rows) -> Tensor: ...

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def index_of(self, catalogue: Catalogue) -> PostIndex:
        if catalogue not in self._indices:
            self._indices[catalogue] = PostIndex(self._index_width)
        return self._indices[catalogue]

    def index(self, catalogue: Catalogue, rows: Rows | None = None) -> None:
        index = self.index_of(catalogue)
        outdated = index.outdated(catalogue, np.arange(len(catalogue)) if rows is None else rows)
        for start in range(0, len(outdated), POSTS_AT_ONCE):
            part = outdated[start : start + POSTS_AT_ONCE]
            with torch.inference_mode():
                index.put(catalogue, part, self.post_vectors(catalogue, part).numpy(force=True))

    def indexed(self, catalogue: Catalogue, rows: Rows) -> Floats:
        self.index(catalogue, rows)
        return self.index_of(catalogue).vectors.values[rows]

    def describe(self, catalogue: Catalogue, rows: Rows) -> Posts:
        return self.vocabulary.describe(catalogue, rows, self.device)
