"""Figures that were worked out from the articles' formulas, apart from this code."""

import numpy as np
import pytest
import torch
from torch import nn, tensor

from recommender.nn.argus.objectives import action_loss, bpr
from recommender.nn.elsa import baskets_of, elsa_loss
from recommender.nn.layers import hashing
from recommender.nn.layers.sampled_softmax import sampled_softmax
from recommender.nn.layers.semantic_ids import fit_codebooks, semantic_ids
from recommender.nn.layers.transformer import Attention
from recommender.nn.mind import Mind, label_aware, negative_probabilities

NONE_EXCLUDED = tensor([False, False])


def near(expected):
    return pytest.approx(expected, abs=2e-6)


def test_an_id_has_two_rows_and_the_unknown_one_has_row_zero():
    rows = hashing.table_rows(np.array([1, 12345, 0]), hashing.POST, 100_000)
    assert rows.tolist() == [[93148, 85286], [34242, 66319], [0, 0]]


@pytest.mark.parametrize("kind", [hashing.POST, hashing.SOURCE])
def test_an_id_that_overflows_stays_within_the_table(kind):
    rows = hashing.table_rows(2**62 + np.arange(1000), kind, 10)
    assert set(rows.ravel()) == set(range(1, 10))


def test_a_semantic_id_codes_what_the_level_before_left_over():
    codebooks = np.array([[(1, 0), (0, 1)], [(0.1, 0), (-0.1, 0.2)]])
    assert semantic_ids(np.array([(0.9, 0.25)]), codebooks).tolist() == [[0, 1]]


@pytest.mark.parametrize(("posts", "codes"), [(1, 1), (2, 2), (500, 8), (600, 16)])
def test_codebooks_are_sized_to_the_corpus(posts, codes):
    random = np.random.default_rng(0)
    assert fit_codebooks(random.normal(size=(posts, 4)), random).shape == (3, codes, 4)


def test_each_level_reconstructs_the_posts_more_closely():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(500, 4))
    codebooks = fit_codebooks(vectors, random)
    parts = codebooks[np.arange(3), semantic_ids(vectors, codebooks)]
    errors = ((parts.cumsum(axis=1) - vectors[:, None]) ** 2).mean(axis=(0, 2))
    assert (errors[1:] < 0.7 * errors[:-1]).all()


@pytest.mark.parametrize(("gamma", "loss"), [(0, 0.326563), (1, 0.104617), (2, 0.040478)])
def test_the_phoenix_loss(gamma, loss):
    logits = tensor([0.6, 0.5, 0.2]) / 0.1 - gamma * tensor([1.0, 4, 1]).log()
    assert sampled_softmax(logits[0], logits[1:], NONE_EXCLUDED).item() == near(loss)


@pytest.mark.parametrize(
    ("probabilities", "loss"), [([0.5, 0.1], 1.127884), ([1.0, 1.0], 0.407606)]
)
def test_the_argus_loss_with_and_without_log_q(probabilities, loss):
    negatives = tensor([1.0, 0]) - tensor(probabilities).log()
    assert sampled_softmax(tensor(2.0), negatives, NONE_EXCLUDED).item() == near(loss)


@pytest.mark.parametrize(("excluded", "loss"), [([False, True], 0.313262), ([True, True], 0)])
def test_an_excluded_negative_counts_for_nothing(excluded, loss):
    negatives = tensor([1.0, 9], requires_grad=True)
    found = sampled_softmax(tensor(2.0), negatives, tensor(excluded))
    found.backward()
    assert found.item() == near(loss)
    assert (negatives.grad == 0).tolist() == excluded


def test_bpr():
    assert bpr(tensor([0.0, 1, -1]), torch.zeros(3)).tolist() == near(
        [0.693147, 0.313262, 1.313262]
    )


def test_the_action_loss_adds_up_actions_and_averages_events():
    assert action_loss(torch.zeros(5, 3), torch.eye(5, 3).bool()).item() == near(3 * np.log(2))


@pytest.mark.parametrize(
    ("visible", "weights"), [(None, [0.669762, 0.330238]), (tensor([[[False, True]]]), [0, 1])]
)
def test_the_weights_of_cross_attention(visible, weights):
    attention = Attention(2)
    nn.init.eye_(attention.query.weight)
    nn.init.eye_(attention.key_value.weight[:2])
    queries, memory = (
        attention.queries(tensor([[[1.0, 0]]])),
        attention.keys_values(torch.eye(2)[None]),
    )
    read = nn.functional.scaled_dot_product_attention(queries, *memory, visible)
    assert read.flatten().tolist() == near(weights)


@pytest.mark.parametrize(
    ("third", "rectified", "loss"),
    [((0, 1), False, 0.544786), ((-1, 0), False, 1.062957), ((-1, 0), True, 0)],
)
def test_the_elsa_loss(third, rectified, loss):
    vectors = tensor([(1, 0), (0.6, 0.8), third])
    assert elsa_loss(tensor([[1.0, 1, 0]]), vectors, rectified=rectified).item() == near(loss)


def test_a_single_like_teaches_elsa_nothing():
    factors = tensor([(1, 0), (0.6, 0.8), (0, 1)], requires_grad=True)
    loss = elsa_loss(tensor([[1.0, 0, 0]]), nn.functional.normalize(factors))
    loss.backward()
    assert (loss.item(), factors.grad.abs().max().item()) == near((2, 0))


def test_so_no_basket_holds_a_single_like():
    likes = [np.arange(count) for count in (0, 1, 2, 9)]
    batches = baskets_of(likes, 8, 2, np.random.default_rng(0))
    assert list(map(len, batches)) == [2, 1]
    assert sorted(len(basket) for batch in batches for basket in batch) == [2, 4, 5]


def test_the_probabilities_of_minds_negatives():
    assert negative_probabilities(np.array([1000, 10, 0]), Mind.config) == near(
        [0.922360, 0.048689, 0.028951]
    )


def test_a_target_attends_to_its_nearest_capsule_and_never_to_padding():
    capsules, is_real = tensor([[(1.0, 0), (0, 1), (0, 0)]]), tensor([[True, True, False]])
    targets = tensor([[(0.8, 0.6), (-0.8, -0.6)]])
    readers = label_aware(capsules, is_real, targets, Mind.config.attention_temperature)
    # Cosines 0.2 apart, at a temperature of 0.1.
    assert readers.flatten().tolist() == near([0.880797, 0.119203, 0.119203, 0.880797])
