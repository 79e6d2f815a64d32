"""MIND: interest capsules over frozen text vectors, and a trained output vector for each post.

Source: Li et al. (2019), "Multi-Interest Network with Dynamic Routing for Recommendation at Tmall",
arXiv:1904.08030. The frozen inputs and the sampling of negatives follow the article on MIND at 360
(see docs/methods.md).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from recommender.context.context import RankingContext
from recommender.context.user_models import ScoreFn
from recommender.core.arrays import Floats, Integers, Rows
from recommender.nn.dataset import TrainingData
from recommender.nn.featurizer import ItemFeatures, ItemFeaturizer
from recommender.nn.layers.sampled_softmax import sampled_softmax
from recommender.nn.network import IndexedNetwork
from recommender.nn.train_loop import adam, run_training
from recommender.profile.capsules import find_capsules, markov_start
from recommender.state.catalogue import Catalogue


@dataclass(frozen=True)
class MindConfig:
    epochs: float = 6
    learning_rate: float = 1e-2
    batch_size: int = 128
    negatives: int = 256
    history: int = 50
    """How many of the latest likes the capsules are found in."""
    targets: int = 10
    """How many of the following likes each set of capsules predicts."""
    attention_temperature: float = 0.1
    temperature: float = 0.2
    """Of the sampled softmax."""
    power: float = 0.75
    """Negatives are drawn in proportion to (likes + prior_count) ** power."""
    prior_count: int = 10


def negative_probabilities(counts: Integers, config: MindConfig) -> Floats:
    """The prior count lets a post that nobody liked be pushed down too."""
    weights = (counts + config.prior_count) ** config.power
    return weights / weights.sum()


def label_aware(capsules: Tensor, is_real: Tensor, targets: Tensor, temperature: float) -> Tensor:
    """For each target, the reader as that target sees them: mostly their nearest capsule."""
    similarity = targets @ capsules.mT / temperature
    # Finite, since where all texts are the same, even a reader's only capsule is zero.
    similarity = similarity.masked_fill(~is_real[:, None], torch.finfo(similarity.dtype).min)
    return similarity.softmax(dim=-1) @ capsules


class Mind(IndexedNetwork):
    """Scores a post by its product with the nearest of the reader's interest capsules."""

    config = MindConfig()

    def __init__(self, featurizer: ItemFeaturizer) -> None:
        super().__init__(featurizer, featurizer.dimension)
        # Output vectors are kept as shifts from the input ones, where an unknown post stays.
        self.shifts = nn.Embedding(len(featurizer.known), featurizer.dimension, padding_idx=0)
        nn.init.zeros_(self.shifts.weight)

    def outputs(self, posts: ItemFeatures) -> Tensor:
        return posts.text + self.shifts(posts.slots)

    def post_vectors(self, catalogue: Catalogue, rows: Rows) -> Tensor:
        return self.outputs(self.item_features(catalogue, rows))

    def scorer(self, context: RankingContext) -> ScoreFn:
        catalogue, liked = context.catalogue, context.profile.liked
        if not len(liked):
            return lambda rows: {"score": np.zeros(len(rows))}
        capsules = torch.as_tensor(self._capsules(catalogue, liked), device=self.device)
        products = self.products(catalogue, capsules)
        return lambda rows: {"score": products(rows).max(axis=0)}

    def fit(self, data: TrainingData) -> None:
        config, step, size = self.config, self.config.targets, self.config.batch_size
        cuts = [
            (likes[:cut][::-1], likes[cut : cut + step])
            for likes in data.likes
            for cut in range(len(likes) % step or step, len(likes), step)
        ]
        cuts = [cuts[index] for index in data.random.permutation(len(cuts))]
        batches = [cuts[start : start + size] for start in range(0, len(cuts), size)]
        losses = partial(self._losses, data, negative_probabilities(data.like_counts, config))
        optimiser = adam(self, config.learning_rate, decay=0)
        run_training(self, optimiser, batches, losses, data.epochs(config.epochs), data.random)

    def _capsules(self, catalogue: Catalogue, newest_first: Rows) -> Floats:
        inputs = self.featurizer.text(catalogue, newest_first[: self.config.history])
        return find_capsules(inputs, catalogue.space.spread, markov_start).vectors

    def _losses(
        self, data: TrainingData, probabilities: Floats, cuts: Sequence[tuple[Rows, Rows]]
    ) -> Iterator[Tensor]:
        config, count = self.config, self.config.negatives
        found = [data.tensor(self._capsules(data.catalogue, past)) for past, _ in cuts]
        capsules = pad_sequence(found, batch_first=True)
        rows = data.tensor(np.array([following for _, following in cuts]))
        drawn = data.tensor(data.random.choice(len(probabilities), count, p=probabilities))
        outputs = self.outputs(data.posts.take(torch.cat([rows.flatten(), drawn])))
        targets, negatives = outputs[:-count].view(*rows.shape, -1), outputs[-count:]
        readers = label_aware(capsules, capsules.any(dim=-1), targets, config.attention_temperature)
        readers = readers / config.temperature
        positives = (readers * targets).sum(dim=-1)
        yield sampled_softmax(positives, readers @ negatives.T, rows[..., None] == drawn).mean()
