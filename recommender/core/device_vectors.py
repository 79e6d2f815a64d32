"""The live posts' vectors in the form that a device reads through fastest."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from recommender.core.arrays import EPSILON, Floats, Rows
from recommender.core.devices import best_device, has_int8

_STEPS = 127


class DeviceVectors:
    """A matrix that grows at its end. New rows are zero."""

    def __init__(self, width: int, device: torch.device, dtype: torch.dtype = torch.float32):
        self._store = self.values = torch.zeros(0, width, device=device, dtype=dtype)

    @torch.inference_mode()
    def put(self, rows: Rows, vectors: Tensor | NDArray[Any]) -> None:
        size, known = int(rows.max(initial=-1)) + 1, len(self.values)
        if size > len(self._store):
            self._store = self._store.new_empty(size + size // 4, self._store.shape[1])
            self._store[:known] = self.values
        if size > known:
            self._store[known:size] = 0
            self.values = self._store[:size]
        self.values[rows] = torch.as_tensor(vectors).to(self.values)

    def products(self, queries: Tensor | Floats) -> Floats:
        """A line for each query."""
        return (self.values @ torch.as_tensor(queries).to(self.values).T).numpy(force=True).T


class Int8Vectors:
    """A pass over every post waits for memory, so a quarter of the bytes is four times as fast.
    The cosine of two unit vectors comes out within about 0.001."""

    def __init__(self, width: int) -> None:
        self._steps = DeviceVectors(width, torch.device("cpu"), torch.int8)
        self._scales = DeviceVectors(1, torch.device("cpu"))

    def put(self, rows: Rows, vectors: Tensor | Floats) -> None:
        steps, scales = quantised(vectors)
        self._steps.put(rows, steps)
        self._scales.put(rows, scales)

    def products(self, queries: Tensor | Floats) -> Floats:
        steps, scales = quantised(queries)
        sums = torch._int_mm(self._steps.values, torch.from_numpy(steps).T).numpy().T
        products = np.multiply(sums, self._scales.values.numpy().T, dtype=np.float32, order="C")
        products *= scales
        return products


def fastest_vectors(width: int) -> DeviceVectors | Int8Vectors | None:
    """None where nothing is faster than the plain matrix."""
    device = best_device()
    if device.type == "cuda":
        return DeviceVectors(width, device)
    return Int8Vectors(width) if has_int8(device) else None


def quantised(vectors: Tensor | Floats) -> tuple[NDArray[np.int8], Floats]:
    """As int8, and a scale for each."""
    values = np.asarray(vectors, np.float32)
    scales = np.abs(values).max(axis=1, keepdims=True).clip(min=EPSILON) / _STEPS
    return np.rint(values / scales).astype(np.int8), scales
