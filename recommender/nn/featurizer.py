"""A post as a network's input. The mapping is fixed at training, and applies to new posts too."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
import torch
from torch import Tensor

from recommender.core.arrays import Floats, Integers, Rows, l2_normalize
from recommender.core.words import stems
from recommender.nn.layers import hashing
from recommender.nn.layers.semantic_ids import fit_codebooks, semantic_ids
from recommender.state.catalogue import Catalogue
from recommender.state.sequence import InteractionSequence

FEWEST_ANSWERS = 2
"""For a post to have weights of its own."""
MOST_KNOWN = 50_000
FEWEST_TITLES = 10
TITLE_WORDS = 20


class ItemFeatures(NamedTuple):
    """Some posts as a network's input tensors."""

    text: Tensor
    codes: Tensor
    post_hashes: Tensor
    source_hashes: Tensor
    slots: Tensor
    """Places among the known posts, from 1. 0 for any other."""

    def take(self, rows: Tensor) -> "ItemFeatures":
        return ItemFeatures(*(column[rows] for column in self))


@dataclass(frozen=True)
class ItemFeaturizer:
    """Turns posts into `ItemFeatures`. Its fields are stored under these names."""

    mean: Floats
    codebooks: Floats
    known: Integers
    """The ids of the posts that have weights of their own, sorted, after a 0."""
    common_words: Integers
    """Likewise, the checksums of the stems that many titles share."""

    @classmethod
    def fit(
        cls,
        catalogue: Catalogue,
        sequences: Sequence[InteractionSequence],
        random: np.random.Generator,
    ) -> Self:
        raw = catalogue.space.raw
        answers = np.bincount(np.concatenate([one.rows for one in sequences]), minlength=len(raw))
        answered = np.flatnonzero(answers >= FEWEST_ANSWERS)
        newest = answered[np.argsort(-catalogue.published[answered])[:MOST_KNOWN]]
        mean = raw.mean(axis=0)
        codebooks = fit_codebooks(l2_normalize(raw - mean), random)
        words, titles = np.unique(_title_words(catalogue, np.arange(len(raw))), return_counts=True)
        known, common = catalogue.post_ids[newest], words[titles >= FEWEST_TITLES]
        return cls(mean, codebooks, np.union1d(0, known), np.union1d(0, common))

    @property
    def dimension(self) -> int:
        return len(self.mean)

    @property
    def table_size(self) -> int:
        return 2 * hashing.LOOKUPS * max(len(self.known), 256)

    def text(self, catalogue: Catalogue, rows: Rows) -> Floats:
        return l2_normalize(catalogue.space.raw[rows] - self.mean)

    def title_words(self, catalogue: Catalogue, rows: Rows) -> Integers:
        """By post: places among the common words, padded with 0."""
        return _places(_title_words(catalogue, rows), self.common_words)

    def transform(self, catalogue: Catalogue, rows: Rows, device: torch.device) -> ItemFeatures:
        text, slots = self.text(catalogue, rows), _places(catalogue.post_ids[rows], self.known)
        columns = (
            text,
            semantic_ids(text, self.codebooks),
            # An unknown id would only land on other posts' rows.
            hashing.table_rows(self.known[slots], hashing.POST, self.table_size),
            hashing.table_rows(catalogue.source_ids[rows], hashing.SOURCE, self.table_size),
            slots,
        )
        return ItemFeatures(*(torch.as_tensor(column, device=device) for column in columns))


def _places(ids: Integers, known: Integers) -> Integers:
    places = np.searchsorted(known, ids, "right") - 1
    return np.where(known[places] == ids, places, 0)


def _title_words(catalogue: Catalogue, rows: Rows) -> Integers:
    checksums = np.zeros((len(rows), TITLE_WORDS), np.int64)
    for line, row in zip(checksums, rows.tolist(), strict=True):
        words = list(dict.fromkeys(stems(catalogue.posts[row].title)))[:TITLE_WORDS]
        line[: len(words)] = [crc32(word.encode()) for word in words]
    return checksums
