"""ELSA: posts as unit vectors, such that a reader's likes reconstruct each other.

Source: Vančura, Alves, Kasalický and Kordík (2022), "Scalable Linear Shallow Autoencoder for
Collaborative Filtering", RecSys.
"""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from recommender.context.context import RankingContext
from recommender.context.user_models import ScoreFn
from recommender.core.arrays import EPSILON, Floats, Rows
from recommender.nn.dataset import TrainingData
from recommender.nn.featurizer import ItemFeaturizer
from recommender.nn.network import IndexedNetwork
from recommender.nn.train_loop import run_training
from recommender.state.catalogue import Catalogue
from recommender.state.engagement import Feedback

HALF_LIFE = 8
"""In likes. It weights a reader's likes in the score, for ELSA and beeFormer alike."""


@dataclass(frozen=True)
class ElsaConfig:
    factors: int = 128
    """The width of a post's vector. Stored weights have this shape."""
    epochs: int = 5
    learning_rate: float = 0.1
    basket_size: int = 25
    """How many consecutive likes of one reader make a row of X."""
    batch_size: int = 256
    columns: int = 10_000
    """How many posts a step's loss covers: those of the batch, filled up with random ones."""


def elsa_loss(likes: Tensor, vectors: Tensor, *, rectified: bool = False) -> Tensor:
    """The mean over readers of |unit(X) − unit(XAAᵀ − X)|². The rows of A are unit vectors, so
    subtracting X takes away exactly what a post says about itself."""
    predicted = likes @ vectors @ vectors.T - likes
    if rectified:
        predicted = predicted.relu()
    return (2 - 2 * functional.cosine_similarity(likes, predicted)).mean()


def baskets_of(
    likes: Sequence[Rows], basket_size: int, size: int, random: np.random.Generator
) -> list[list[Rows]]:
    """Each reader's likes cut into short runs, since taste moves; shuffled, in batches of `size`.
    A single like has no gradient, and is left out."""
    baskets = [
        basket
        for one in likes
        if len(one) > 1
        for basket in np.array_split(one, -(-len(one) // basket_size))
    ]
    baskets = [baskets[index] for index in random.permutation(len(baskets))]
    return [baskets[start : start + size] for start in range(0, len(baskets), size)]


def sample_columns(
    baskets: Sequence[Rows], among: Rows, count: int, data: TrainingData
) -> tuple[Rows, Tensor]:
    """The posts that the baskets hold, filled up to `count` with others; and X over them."""
    liked, places = np.unique(np.concatenate(baskets), return_inverse=True)
    rest = data.random.permutation(np.setdiff1d(among, liked))
    columns = np.concatenate([liked, rest[: max(count - len(liked), 1)]])
    likes = torch.zeros(len(baskets), len(columns), device=data.device)
    likes[np.repeat(np.arange(len(baskets)), list(map(len, baskets))), places] = 1
    return columns, likes


class ItemEmbeddingModel(IndexedNetwork):
    """A space of unit vectors in which a reader is the sum of what they liked."""

    @abstractmethod
    def fit(self, data: TrainingData) -> None: ...

    def scorer(self, context: RankingContext) -> ScoreFn:
        catalogue, history = context.catalogue, context.profile.history
        ratings = history[history.is_rating]
        lately = ratings.is_like * 0.5 ** (np.cumsum(ratings.is_like) / HALF_LIFE)
        is_dislike = ratings.answers == Feedback.DISLIKE
        weights = np.array([lately, ratings.is_like, is_dislike], np.float32)
        sums = torch.as_tensor(weights, device=self.device) @ self.indexed(catalogue, ratings.rows)
        products = self.products(catalogue, functional.normalize(sums, eps=EPSILON))

        def scores_of(rows: Rows) -> Mapping[str, Floats]:
            score, to_likes, to_dislikes = products(rows)
            return {"score": score, "to_likes": to_likes, "lean": to_likes - to_dislikes}

        return scores_of


class Elsa(ItemEmbeddingModel):
    """Collaborative: it knows nothing of a post that nobody had liked when it was trained."""

    config = ElsaConfig()

    def __init__(self, featurizer: ItemFeaturizer) -> None:
        super().__init__(featurizer, self.config.factors)
        self.factors = nn.Embedding(len(featurizer.known), self.config.factors, padding_idx=0)
        nn.init.zeros_(self.factors.weight)

    def post_vectors(self, catalogue: Catalogue, rows: Rows) -> Tensor:
        return functional.normalize(self.factors(self.item_features(catalogue, rows).slots))

    def fit(self, data: TrainingData) -> None:
        config, slots = self.config, data.posts.slots
        is_learned = (slots.numpy(force=True) > 0) & (data.like_counts > 1)
        learned = np.flatnonzero(is_learned)
        start = torch.empty(len(learned), config.factors, device=data.device)
        self.factors.weight.data[slots[learned]] = nn.init.xavier_uniform_(start)

        def losses(baskets: Sequence[Rows]) -> Iterator[Tensor]:
            columns, likes = sample_columns(baskets, learned, config.columns, data)
            yield elsa_loss(likes, functional.normalize(self.factors(slots[columns])))

        learned_likes = [one[is_learned[one]] for one in data.likes]
        batches = baskets_of(learned_likes, config.basket_size, config.batch_size, data.random)
        optimiser = torch.optim.NAdam(self.parameters(), config.learning_rate)
        run_training(self, optimiser, batches, losses, config.epochs, data.random)
