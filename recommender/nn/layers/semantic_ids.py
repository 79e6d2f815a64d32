"""Residual k-means: a post's vector as a few codes, from coarse to fine.

Source: Phoenix, in X's feed code (github.com/xai-org/x-algorithm, 2026).
"""

import warnings

import numpy as np
from scipy.cluster.vq import kmeans2

from recommender.core.arrays import Floats, Integers

LEVELS = 3
MOST_CODES = 256
SAMPLE = 20_000


def fit_codebooks(vectors: Floats, random: np.random.Generator) -> Floats:
    """By level, code and dimension. There are just enough codes to tell the posts apart."""
    codes = min(2 ** int(np.ceil(np.log2(len(vectors)) / LEVELS)), MOST_CODES)
    residuals, codebooks = vectors[random.permutation(len(vectors))[:SAMPLE]], []
    for _ in range(LEVELS):
        start = residuals[random.choice(len(residuals), codes, replace=False)]
        # An empty cluster keeps its centre, which is what we want.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            codebooks.append(kmeans2(residuals, start, minit="matrix")[0])
        residuals = residuals - codebooks[-1][_nearest(residuals, codebooks[-1])]
    return np.array(codebooks, np.float32)


def semantic_ids(vectors: Floats, codebooks: Floats) -> Integers:
    """By post and level."""
    codes = []
    for codebook in codebooks:
        codes.append(_nearest(vectors, codebook))
        vectors = vectors - codebook[codes[-1]]
    return np.column_stack(codes)


def _nearest(vectors: Floats, codebook: Floats) -> Integers:
    return (2 * vectors @ codebook.T - (codebook**2).sum(axis=1)).argmax(axis=1)
