"""The one training loop."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

Batch = TypeVar("Batch")

WARM_UP = 0.05
MAX_GRADIENT_NORM = 5.0


def adam(model: nn.Module, rate: float, decay: float = 0.01) -> torch.optim.Optimizer:
    return torch.optim.AdamW(model.parameters(), rate, (0.9, 0.98), weight_decay=decay, fused=True)


def run_training(
    model: nn.Module,
    optimiser: torch.optim.Optimizer,
    batches: Sequence[Batch],
    losses: Callable[[Batch], Iterable[Tensor]],
    epochs: float,
    random: np.random.Generator,
) -> None:
    """One step a batch. `losses` may yield a batch's loss in parts, whose gradients accumulate,
    so that only one part's activations are held at a time."""
    steps = int(np.ceil(epochs * len(batches)))
    order = chain.from_iterable(random.permutation(len(batches)) for _ in range(steps))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARM_UP * steps + 1), 1 - step / (steps + 1))
    )
    model.train()
    for index in islice(order, steps):
        for loss in losses(batches[index]):
            torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(model.parameters(), MAX_GRADIENT_NORM)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    model.eval()
