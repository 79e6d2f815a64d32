from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from recommender.core.arrays import NO_ROWS, Floats, Mask, Rows, distinct


@dataclass(frozen=True)
class Candidates:
    """A batch of posts, column by column."""

    rows: Rows
    values: Floats
    """Positive, so that rerankers can multiply them."""
    marks: Mapping[str, Mask]
    """By stage, in order: the posts that a retriever proposed or that a boost lifted."""

    @classmethod
    def merged(cls, proposals: Mapping[str, Rows]) -> Self:
        rows = distinct(np.concatenate([NO_ROWS, *proposals.values()]))
        marks = {name: np.zeros(len(rows), bool) for name in proposals}
        for name, proposed in proposals.items():
            marks[name][np.searchsorted(rows, proposed)] = True
        return cls(rows, np.ones(len(rows)), marks)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Rows | Mask) -> Self:
        marks = {name: mask[chosen] for name, mask in self.marks.items()}
        return type(self)(self.rows[chosen], self.values[chosen], marks)

    def valued(self, values: Floats) -> Self:
        return replace(self, values=values)

    def marked(self, name: str) -> Mask:
        return self.marks.get(name, np.zeros(len(self), bool))
