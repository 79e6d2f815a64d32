"""What all networks share: a vector for each post, kept for as long as the post is unchanged."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn

from recommender.context.context import RankingContext
from recommender.context.user_models import ScoreFn
from recommender.core.arrays import Floats, GrowableArray, LazyScores, Rows
from recommender.core.device_vectors import DeviceVectors, Int8Vectors
from recommender.core.devices import has_int8
from recommender.nn.featurizer import ItemFeatures, ItemFeaturizer
from recommender.state.catalogue import Catalogue, Identity
from recommender.state.embedding_index import SCANNER_FROM

POSTS_AT_ONCE = 4096


class PostIndex:
    """One network's vectors for one catalogue, on the network's device. A search reads only the
    last `searched` columns."""

    def __init__(self, width: int, searched: int, device: torch.device) -> None:
        self.identity = object()
        """For cache keys, which must not keep the vectors alive."""
        self._searched = slice(width - searched, None)
        self._quick = Int8Vectors(searched) if searched and has_int8(device) else None
        # What is never read through as a whole may as well take half the memory.
        is_halved = self._quick and searched == width
        self._exact = DeviceVectors(width, device, torch.half if is_halved else torch.float)
        self._revisions = GrowableArray(np.int64)

    def outdated(self, catalogue: Catalogue, rows: Rows | None) -> Rows:
        self._revisions.grow(len(catalogue))
        if rows is None:
            return np.flatnonzero(self._revisions.values != catalogue.revisions)
        return rows[self._revisions.values[rows] != catalogue.revisions[rows]]

    def put(self, catalogue: Catalogue, rows: Rows, vectors: Tensor | Floats) -> None:
        self._exact.put(rows, vectors)
        if self._quick:
            self._quick.put(rows, vectors[:, self._searched])
        self._revisions.put(rows, catalogue.revisions[rows])

    def vectors(self, rows: Rows) -> Tensor:
        everything = self._exact.values
        return everything.index_select(0, torch.as_tensor(rows, device=everything.device)).float()

    def products(self, queries: Tensor, rows: Rows | None) -> Floats:
        if self._quick and rows is None and len(self._exact.values) >= SCANNER_FROM:
            return self._quick.products(queries)
        vectors = self._exact.values.float() if rows is None else self.vectors(rows)
        return (vectors[:, self._searched] @ queries.T).numpy(force=True).T


class IndexedNetwork(nn.Module, ABC):
    """A network with a vector index for each catalogue, which is built and replaced with it."""

    def __init__(self, featurizer: ItemFeaturizer, index_width: int, history: int = 0) -> None:
        super().__init__()
        self.featurizer = featurizer
        self.history = history
        self._index_width = self.searched_width = index_width
        """`searched_width` is how many of the last columns of the index a search reads."""
        self._indices: WeakKeyDictionary[Identity, PostIndex] = WeakKeyDictionary()

    @abstractmethod
    def scorer(self, context: RankingContext) -> ScoreFn: ...

    @abstractmethod
    def post_vectors(self, catalogue: Catalogue, rows: Rows) -> Tensor: ...

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def index_of(self, catalogue: Catalogue) -> PostIndex:
        if catalogue.identity not in self._indices:
            index = PostIndex(self._index_width, self.searched_width, self.device)
            self._indices[catalogue.identity] = index
        return self._indices[catalogue.identity]

    def prepare(self, contexts: Sequence[RankingContext]) -> None:
        """Only a network that reads a sequence gains from a batch."""

    def index(self, catalogue: Catalogue, rows: Rows | None = None) -> None:
        index = self.index_of(catalogue)
        outdated = index.outdated(catalogue, rows)
        for start in range(0, len(outdated), POSTS_AT_ONCE):
            part = outdated[start : start + POSTS_AT_ONCE]
            with torch.inference_mode():
                index.put(catalogue, part, self.post_vectors(catalogue, part))

    def indexed(self, catalogue: Catalogue, rows: Rows) -> Tensor:
        self.index(catalogue, rows)
        return self.index_of(catalogue).vectors(rows)

    def products(self, catalogue: Catalogue, queries: Tensor) -> Callable[[Rows], Floats]:
        """For some posts, a line for each query."""

        def compute(rows: Rows | None) -> Floats:
            self.index(catalogue, rows)
            return self.index_of(catalogue).products(queries, rows)

        return LazyScores(compute, len(catalogue))

    def item_features(self, catalogue: Catalogue, rows: Rows) -> ItemFeatures:
        return self.featurizer.transform(catalogue, rows, self.device)
