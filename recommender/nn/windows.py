"""Histories cut into the windows that serving would read, with the events that each predicts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from recommender.core.arrays import Integers, Mask
from recommender.state.sequence import InteractionSequence, window_start


class EventTensors(NamedTuple):
    """Events by window and place, padded with zeros at the end."""

    rows: Tensor
    feedback: Tensor
    surfaces: Tensor

    @classmethod
    def padded(cls, sequences: Sequence[InteractionSequence], device: torch.device) -> Self:
        columns = zip(*((one.rows, one.feedback, one.surfaces) for one in sequences), strict=True)
        return cls(*(_padded(column, device) for column in columns))

    @property
    def is_real(self) -> Tensor:
        return self.feedback.any(dim=-1)


@dataclass(frozen=True)
class TrainingWindow:
    """A stretch of one reader's history, and the answers that are predicted from it."""

    history: InteractionSequence
    targets: InteractionSequence
    known: Integers
    """For each target, how many events of the history had happened when it was shown."""


class TrainingBatch(NamedTuple):
    """Several windows as padded tensors."""

    history: EventTensors
    targets: EventTensors
    known: Tensor

    @classmethod
    def of(cls, windows: Sequence[TrainingWindow], device: torch.device) -> Self:
        return cls(
            EventTensors.padded([window.history for window in windows], device),
            EventTensors.padded([window.targets for window in windows], device),
            _padded([window.known for window in windows], device),
        )

    def at_request(self, states: Tensor) -> Tensor:
        """For each target, the state from which it would have been ranked."""
        return states.gather(1, self.known[..., None].expand(-1, -1, states.shape[-1]))


def windows_of(
    sequence: InteractionSequence, is_target: Mask, length: int, lag: float
) -> Iterator[TrainingWindow]:
    """A target sees what had happened `lag` seconds before it was shown, and nothing later."""
    targets = sequence[is_target]
    known = np.searchsorted(sequence.times, targets.shown - lag, "left")
    starts = window_start(known, length)
    for start in np.unique(starts):
        members = np.flatnonzero(starts == start)
        for part in np.array_split(members, -(-len(members) // length)):
            history = sequence[start : known[part].max()]
            yield TrainingWindow(history, targets[part], known[part] - start)


def batches_of(
    sequences: Sequence[InteractionSequence],
    is_target: Callable[[InteractionSequence], Mask],
    length: int,
    tokens: int,
    lag: float = 0.0,
) -> list[list[TrainingWindow]]:
    """Each of about `tokens` events, in windows of like length, which waste little on padding."""
    windows = [w for one in sequences for w in windows_of(one, is_target(one), length, lag)]
    windows.sort(key=lambda window: len(window.history))
    ends = np.cumsum([len(window.history) + len(window.targets) for window in windows])
    bounds = [0, *np.flatnonzero(np.diff(ends // tokens)) + 1, len(windows)]
    return [windows[start:end] for start, end in pairwise(bounds) if end > start]


def _padded(columns: Sequence[Integers | Mask], device: torch.device) -> Tensor:
    return pad_sequence([torch.from_numpy(one) for one in columns], batch_first=True).to(device)
