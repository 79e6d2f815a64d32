from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Rows = NDArray[np.intp]
"""Positions in the catalogue."""
Mask = NDArray[np.bool_]

EPSILON = 1e-6
NO_ROWS: Rows = np.empty(0, np.intp)

T = TypeVar("T", bound=np.generic)


def l2_normalize(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return vectors / np.maximum(lengths, EPSILON)


def top_k(scores: Floats, count: int, among: Mask | None = None) -> Rows:
    """The positions of the highest scores, best first."""
    rows = np.arange(len(scores)) if among is None else np.flatnonzero(among)
    if count < len(rows):
        rows = np.sort(rows[np.argpartition(-scores[rows], count)[:count]])
    return rows[np.argsort(-scores[rows], kind="stable")]


def places_within(groups: Integers, scores: Floats) -> Integers:
    """Each item's place by score within its group, from 0."""
    order = np.lexsort((-scores, groups))
    places = np.empty(len(scores), np.intp)
    places[order] = np.arange(len(scores)) - np.searchsorted(groups[order], groups[order])
    return places


def distinct(rows: Rows) -> Rows:
    """Sorted. For small numbers, several times quicker than `np.unique`."""
    return np.flatnonzero(np.bincount(rows) > 0)


class GrowableArray(Generic[T]):
    """An array that grows at its end in amortised constant time. New cells are zero."""

    def __init__(self, dtype: type[T], *cell_shape: int) -> None:
        self._store: NDArray[T] = np.zeros((0, *cell_shape), dtype)
        self.values = self._store

    def grow(self, size: int) -> None:
        if size > len(self._store):
            self._store = np.zeros((size + size // 4, *self._store.shape[1:]), self._store.dtype)
            self._store[: len(self.values)] = self.values
        self.values = self._store[:size]

    def put(self, rows: Rows, cells: ArrayLike) -> None:
        self.grow(max(len(self.values), int(rows.max(initial=-1)) + 1))
        self.values[rows] = cells


class CategoricalColumn:
    """A column of strings of which few are distinct."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._column = GrowableArray(np.int32)

    def put(self, rows: Rows, labels: Sequence[str]) -> None:
        numbers = self._numbers
        self._column.put(rows, [numbers.setdefault(label, len(numbers)) for label in labels])

    @property
    def numbers(self) -> Integers:
        """Equal where the labels are."""
        return self._column.values

    def where(self, test: Callable[[str], bool]) -> Mask:
        return np.array(list(map(test, self._numbers)), bool)[self._column.values]

    def counts(self, among: Mask) -> dict[str, int]:
        counts = np.bincount(self._column.values[among], minlength=len(self._numbers))
        return {label: int(n) for label, n in zip(self._numbers, counts, strict=True) if n}


class LazyScores:
    """Values for posts, along the last axis. Copying out many posts' vectors costs more than
    reading through them all, so a large request computes every post's, and later ones look up."""

    SHARE = 0.08

    def __init__(self, compute: Callable[[Rows | None], Floats], posts: int) -> None:
        """`compute` takes None for every post."""
        self._compute = compute
        self._posts = posts
        self._whole: Floats | None = None

    def __call__(self, rows: Rows | None = None) -> Floats:
        if self._whole is None:
            if rows is not None and len(rows) <= self.SHARE * self._posts:
                return self._compute(rows)
            self._whole = np.ascontiguousarray(self._compute(None))
        return self._whole if rows is None else self._whole.take(rows, axis=-1)
