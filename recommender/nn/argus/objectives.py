"""ARGUS is pre-trained to predict the next event, then fine-tuned to order what was recommended.

Source: Khrylchenko et al. (2025), "Scaling Recommender Transformers to One Billion Parameters",
arXiv:2507.15994.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from recommender.core.arrays import Mask
from recommender.nn.argus.model import Argus
from recommender.nn.config import TransformerConfig
from recommender.nn.dataset import TrainingData
from recommender.nn.layers.sampled_softmax import sampled_softmax
from recommender.nn.layers.transformer import mlp
from recommender.nn.train_loop import adam, run_training
from recommender.nn.windows import TrainingBatch, TrainingWindow, batches_of
from recommender.state.engagement import ACTIONS, RATING, Feedback
from recommender.state.reader import SURFACE_NUMBER
from recommender.state.sequence import InteractionSequence
from winnow.domain.events import RECOMMENDED, Surface


class Pretraining(nn.Module):
    """The two heads that predict the next event. They are dropped afterwards."""

    def __init__(self, data: TrainingData, size: TransformerConfig) -> None:
        super().__init__()
        self.data = data
        self.argus = Argus(data.featurizer, size)
        self.context = nn.Embedding(len(Surface), size.width)
        self.next_post = mlp(2 * size.width, size.hidden, size.width)
        self.next_feedback = mlp(3 * size.width, size.hidden, len(ACTIONS))
        self.log_temperature = nn.Parameter(torch.tensor(0.1).log())
        # Half of the negatives are uniform; half come from the batch, and so by frequency.
        counts = data.answer_counts
        self._log_q = data.tensor(np.log((counts / counts.sum() + 1 / len(counts)) / 2)).float()

    def losses(self, windows: Sequence[TrainingWindow]) -> Iterator[Tensor]:
        argus, data, batch = self.argus, self.data, TrainingBatch.of(windows, self.data.device)
        real = batch.targets.is_real
        rows, negative_rows = batch.targets.rows[real], self._negatives(batch.targets.rows[real])
        history, targets, negatives = argus.embed(data, batch.history.rows, rows, negative_rows)
        states = argus.transformer(history, batch.history.feedback, batch.history.surfaces)
        surfaces = self.context(batch.targets.surfaces[real])
        query = torch.cat([batch.at_request(states)[real], surfaces], dim=-1)
        temperature = self.log_temperature.exp().clamp(*argus.config.temperature_range)
        predicted = functional.normalize(self.next_post(query)) / temperature
        next_post = sampled_softmax(
            (predicted * functional.normalize(targets)).sum(dim=-1),
            predicted @ functional.normalize(negatives).T - self._log_q[negative_rows],
            rows[:, None] == negative_rows,
        )
        logits = self.next_feedback(torch.cat([query, targets], dim=-1))
        yield next_post.mean() + action_loss(logits, batch.targets.feedback[real])

    def _negatives(self, in_batch: Tensor) -> Tensor:
        half = self.argus.size.negatives // 2
        draw = partial(torch.randint, size=(half,), device=in_batch.device)
        return torch.cat([in_batch[draw(len(in_batch))], draw(len(self._log_q))])


def pretrain(data: TrainingData, size: TransformerConfig) -> Argus:
    """On every event, whoever chose the post and whatever the answer."""
    model = Pretraining(data, size).to(data.device)
    model.argus.embedding.start_from(data.posts)
    batches = batches_of(data.sequences, _every_event, size.history, size.batch)
    optimiser = adam(model, Argus.config.pretraining_rate * size.lr_scale)
    epochs = data.epochs(Argus.config.pretraining_epochs)
    run_training(model, optimiser, batches, model.losses, epochs, data.random)
    return model.argus


def fine_tune(argus: Argus, data: TrainingData, pretrained: Argus | None) -> None:
    if pretrained:
        argus.embedding.load_state_dict(pretrained.embedding.state_dict())
        argus.transformer.load_state_dict(pretrained.transformer.state_dict())
    else:
        argus.embedding.start_from(data.posts)
    size, epochs = argus.size, data.epochs(argus.config.fine_tuning_epochs)
    batches = batches_of(data.sequences, _is_recommended, size.history, size.batch, argus.lag)
    optimiser = adam(argus, argus.config.fine_tuning_rate * size.lr_scale)
    run_training(argus, optimiser, batches, partial(_losses, argus, data), epochs, data.random)


def bpr(better: Tensor, worse: Tensor) -> Tensor:
    return functional.softplus(worse - better)


def action_loss(logits: Tensor, feedback: Tensor) -> Tensor:
    """Binary cross-entropy, summed over actions and averaged over events."""
    total = functional.binary_cross_entropy_with_logits(logits, feedback.float(), reduction="sum")
    return total / len(logits)


def _every_event(sequence: InteractionSequence) -> Mask:
    return np.ones(len(sequence), bool)


def _is_recommended(sequence: InteractionSequence) -> Mask:
    return np.isin(sequence.surfaces, [SURFACE_NUMBER[surface] for surface in RECOMMENDED])


def _losses(
    argus: Argus, data: TrainingData, windows: Sequence[TrainingWindow]
) -> Iterator[Tensor]:
    batch = TrainingBatch.of(windows, data.device)
    history, targets = argus.embed(data, batch.history.rows, batch.targets.rows)
    states = argus.transformer(history, batch.history.feedback, batch.history.surfaces)
    # Each target is scored from its own request, and so is the one after it. From its own, the
    # second of a pair could read the answer to the first.
    candidates = argus.as_candidates(targets)
    pairs = torch.cat([candidates, candidates.roll(-1, dims=1)], dim=1)
    visible = torch.arange(states.shape[1], device=states.device) <= batch.known[..., None]
    attended = argus.cross_attend(pairs, states, visible.repeat(1, 2, 1))
    readers = batch.at_request(states).repeat(1, 2, 1)
    own, following = argus.head.logits(attended, readers).chunk(2, dim=1)

    real, feedback = batch.targets.is_real, batch.targets.feedback
    ratings = feedback[..., : len(Feedback)].float() @ data.tensor(RATING).float()
    order = (ratings[:, :-1] - ratings[:, 1:]).sign() * real[:, 1:]
    pair_losses = bpr(order * own[:, :-1, 0], order * following[:, :-1, 0])[order != 0]
    ranking_loss = pair_losses.sum() / max(len(pair_losses), 1)
    yield ranking_loss + action_loss(own[real][:, 1:], feedback[real])
