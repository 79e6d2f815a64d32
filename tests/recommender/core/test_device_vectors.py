import numpy as np
import pytest
import torch

from recommender.core.arrays import l2_normalize
from recommender.core.device_vectors import DeviceVectors, Int8Vectors
from recommender.state import embedding_index
from recommender.state.embedding_index import EmbeddingIndex

WIDTH = 384
CPU = torch.device("cpu")
STORES = pytest.mark.parametrize(
    ("build", "error"),
    [(lambda: DeviceVectors(WIDTH, CPU), 1e-5), (lambda: Int8Vectors(WIDTH), 0.003)],
    ids=["float32", "int8"],
)


def directions(count, seed=0):
    return l2_normalize(np.random.default_rng(seed).standard_normal((count, WIDTH), np.float32))


def test_rows_are_kept_as_the_matrix_grows_and_skipped_ones_are_zero():
    store, expected = DeviceVectors(WIDTH, CPU), np.zeros((200, WIDTH), np.float32)
    size = 0
    for seed, rows in enumerate(([], [0, 1, 7], [9], [1], [], [30, 10], [199])):
        expected[rows] = directions(len(rows), seed)
        store.put(np.array(rows, np.intp), expected[rows])
        size = max([size, *(row + 1 for row in rows)])
        assert np.array_equal(store.values, expected[:size])


@STORES
@pytest.mark.parametrize("queries", [1, 3, 20])
def test_products_are_near_the_exact_ones_at_any_length(build, error, queries):
    lengths = np.linspace(0, 50, 301, dtype=np.float32)
    store, vectors, asked = build(), directions(301), directions(queries, 1)
    for rows in np.array_split(np.arange(301), 4):
        store.put(rows, vectors[rows] * lengths[rows, None])
    assert (np.abs(store.products(asked) - asked @ vectors.T * lengths) <= error * lengths).all()
    assert not store.products(0 * asked).any()


@STORES
def test_a_scanned_space_follows_new_posts_edits_and_a_new_centre(build, error, monkeypatch):
    monkeypatch.setattr(embedding_index, "SCANNER_FROM", 100)
    scanned, exact, queries = (
        EmbeddingIndex(WIDTH, build()),
        EmbeddingIndex(WIDTH),
        directions(4, 9),
    )
    for seed, rows in enumerate((np.arange(600), np.arange(600, 700), np.array([3, 650]))):
        for one in (scanned, exact):
            one.put(rows, l2_normalize(directions(len(rows), seed) + 0.05))
            if seed == 1:
                one.calibrate(np.arange(len(one.raw)))
        assert np.abs(scanned.cosines(queries) - exact.cosines(queries)).max() < error
    assert np.array_equal(scanned.cosines(queries, rows), exact.cosines(queries, rows))
    assert scanned.cosines(queries[:0]).shape == (0, 700)
