"""Phoenix retrieval: a reader tower and a post tower, whose cosine is the score.

Source: X's feed code (github.com/xai-org/x-algorithm, 2026).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from recommender.context.context import RankingContext
from recommender.context.user_models import ScoreFn
from recommender.core.arrays import Mask
from recommender.nn.config import TransformerConfig
from recommender.nn.dataset import TrainingData
from recommender.nn.featurizer import ItemFeaturizer
from recommender.nn.layers.sampled_softmax import sampled_softmax
from recommender.nn.sequential import SequentialNetwork
from recommender.nn.train_loop import adam, run_training
from recommender.nn.windows import TrainingBatch, TrainingWindow, batches_of
from recommender.state.engagement import ACTIONS
from recommender.state.sequence import InteractionSequence
from winnow.domain.events import Action

_LIKE = ACTIONS.index(Action.LIKE)
_REJECTIONS = [ACTIONS.index(action) for action in (Action.DISLIKE, Action.MUTE, Action.REPORT)]


@dataclass(frozen=True)
class PhoenixConfig:
    epochs: float = 10
    learning_rate: float = 5e-3
    initial_half_life: float = 12.0
    """Of the pooling of states, in events. Training adjusts it."""
    log_q_weight: float = 1.0
    """γ. X's 2 pushes popular posts harder than a small audience can bear."""


class Phoenix(SequentialNetwork):
    """A two-tower retrieval model, whose reader tower is the history transformer."""

    config = PhoenixConfig()

    def __init__(self, featurizer: ItemFeaturizer, size: TransformerConfig) -> None:
        super().__init__(featurizer, size)
        self.searched_width = size.width
        self.log_temperature = nn.Parameter(torch.tensor(0.1).log())
        # X takes the plain mean of the states, which a long history would freeze.
        self.log_half_life = nn.Parameter(torch.tensor(self.config.initial_half_life).log())

    def as_candidates(self, embedded: Tensor) -> Tensor:
        return functional.normalize(super().as_candidates(embedded), dim=-1)

    def scorer(self, context: RankingContext) -> ScoreFn:
        (past,) = self.pasts([context])
        with torch.inference_mode():
            everything = torch.tensor([[len(past.events)]], device=self.device)
            reader = self._pooled(past.states[None].float(), everything)[0]
        products = self.products(context.catalogue, reader)
        return lambda rows: {"score": products(rows)[0]}

    def fit(self, data: TrainingData) -> None:
        self.embedding.start_from(data.posts)
        batches = batches_of(data.sequences, _is_rated, self.size.history, self.size.batch)
        likes = data.like_counts
        log_q = data.tensor(np.log(likes / max(likes.sum(), 1) + 1 / len(likes))).float()
        losses = partial(self._losses, data=data, correction=self.config.log_q_weight * log_q)
        optimiser = adam(self, self.config.learning_rate * self.size.lr_scale)
        run_training(self, optimiser, batches, losses, data.epochs(self.config.epochs), data.random)

    def _losses(
        self, windows: Sequence[TrainingWindow], data: TrainingData, correction: Tensor
    ) -> Iterator[Tensor]:
        batch = TrainingBatch.of(windows, data.device)
        rows, feedback = batch.targets.rows, batch.targets.feedback
        is_rejected = feedback[..., _REJECTIONS].any(dim=-1)
        is_positive = feedback[..., _LIKE] & ~is_rejected
        if not is_positive.any():
            return
        liked, half = rows[is_positive], (self.size.negatives // 2,)
        in_batch = liked[torch.randint(len(liked), half, device=rows.device)]
        pool = torch.cat([in_batch, torch.randint(len(correction), half, device=rows.device)])
        history, targets, negatives = self.embed(data, batch.history.rows, rows, pool)
        states = self.transformer(history, batch.history.feedback, batch.history.surfaces)
        readers = self._pooled(states, batch.known) / self.log_temperature.exp()

        own = readers @ self.as_candidates(targets).mT - correction[rows][:, None]
        others = readers[is_positive] @ self.as_candidates(negatives).T - correction[pool]
        window = is_positive.nonzero()[:, 0]
        # The reader's other likes are no negatives, but what they rejected is.
        is_own_like = ((rows[..., None] == pool) & is_positive[..., None]).any(dim=1)
        losses = sampled_softmax(
            own.diagonal(dim1=1, dim2=2)[is_positive],
            torch.cat([others, own[is_positive]], dim=1),
            torch.cat([is_own_like, ~is_rejected], dim=1)[window],
        )
        # Each reader counts the same, however much they liked.
        yield (losses / is_positive.sum(dim=1)[window]).sum() / is_positive.any(dim=1).sum()

    def _pooled(self, states: Tensor, known: Tensor) -> Tensor:
        """For each count of known events, the unit mean of the states so far, the latest most."""
        back = known[..., None] - torch.arange(states.shape[1], device=states.device)
        halvings = (back / self.log_half_life.exp()).clamp(0, 60)
        weights = torch.exp2(-halvings) * (back >= 0)
        # CUDA hands a product over one state to Triton, which needs a C compiler.
        pooled = weights * states if states.shape[1] == 1 else weights @ states
        return functional.normalize(pooled, dim=-1)


def _is_rated(sequence: InteractionSequence) -> Mask:
    return sequence.feedback[:, [_LIKE, *_REJECTIONS]].max(axis=1)
