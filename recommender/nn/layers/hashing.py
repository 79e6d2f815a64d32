"""Hashes ids into the rows of an embedding table.

Source: Phoenix, in X's feed code (github.com/xai-org/x-algorithm, 2026).
"""

import numpy as np

from recommender.core.arrays import Integers

# For each kind of id: the multipliers and addends of its two hashes, and their prime.
POST = (2161410491, 1754358832), (1935840681, 167407236), 2361375383
SOURCE = (371965780, 328930218), (139686260, 37755056), 631860353
LOOKUPS = 2

Hash = tuple[tuple[int, int], tuple[int, int], int]


def table_rows(ids: Integers, kind: Hash, table_size: int) -> Integers:
    """Two rows for each id, so that few ids collide in both. Id 0 is "unknown", and has row 0."""
    multipliers, addends, prime = kind
    hashes = (ids.astype(np.int64)[:, None] * multipliers + addends) % prime
    return np.where(ids[:, None] == 0, 0, 1 + hashes % (table_size - 1))
