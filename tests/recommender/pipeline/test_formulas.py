"""The published formulas, on worked examples and against their plain definitions."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from recommender.core.arrays import l2_normalize
from recommender.core.dpp import greedy_dpp
from recommender.evaluation.metrics import auc, top_of_list
from recommender.pipeline.buckets import sainte_lague
from recommender.pipeline.reranking import author_decay, cold_start, like_rate_posterior
from recommender.profile import capsules
from recommender.ranking.value import weighted_sum, with_offset
from recommender.retrieval.communities import Communities
from recommender.retrieval.liked_capsules import comirec_order
from recommender.retrieval.sim_clusters import round_robin

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
randoms = st.integers(0, 2**32).map(np.random.default_rng)

NEGATIVE = {"not_interested": -43.2, "block": -31.2, "mute": -58.8, "report": -234, "brief": -0.02}
X_WEIGHTS = {"like": 0.5, "reply": 5, "the_rest": 37.82} | NEGATIVE


def weighted_score(predictions, weights):
    return with_offset(weighted_sum(predictions, weights), weights)


@pytest.mark.parametrize(
    ("predictions", "score"),
    [
        ({"like": 0.2, "reply": 0.01, "not_interested": 0.001}, 0.1078),
        ({}, 0.001),
        ({"like": 0.1, "not_interested": 0.01}, 0.00089354996),
        (dict.fromkeys(NEGATIVE, 1), 0),
    ],
)
def test_the_weighted_score_with_its_offset(predictions, score):
    assert weighted_score(predictions, X_WEIGHTS) == pytest.approx(score, abs=1e-11)


def test_without_weights_there_is_no_offset():
    assert weighted_score({"like": 1.0}, {"like": 0}) == 0


@seeded
@given(randoms)
def test_the_offset_keeps_scores_positive_and_in_order(random):
    weights = dict(enumerate(random.normal(size=4)))
    chances = {action: random.random(50) for action in weights}
    plain = sum(weights[action] * chances[action] for action in weights)
    scores = weighted_score(chances, weights)[np.argsort(plain)]
    assert scores[0] > 0
    assert (np.diff(scores) > 0).all()


@pytest.mark.parametrize(
    ("count", "new", "lifted"),
    [(20, [16], {16: 5}), (20, [17], {}), (20, [3, 16], {}), (15, [3], {}), (20, [], {})],
)
def test_cold_start_lifts_at_most_one_post_to_the_slot(count, new, lifted):
    values = np.arange(count, 0, -1.0)
    boosted = cold_start(values, np.isin(np.arange(count), new), slot=15)
    assert {place: boosted[place] for place in np.flatnonzero(boosted != values)} == lifted


def test_thompson_sampling_lifts_the_better_of_the_two_luckiest():
    values, draws = np.arange(20, 0, -1.0), np.zeros(20)
    draws[[5, 9, 12]] = 0.1, 0.5, 0.9
    boosted = cold_start(values, draws > 0, slot=0, draws=draws)
    assert np.flatnonzero(boosted != values).tolist() == [9]


def test_the_posterior_of_a_like_rate():
    alpha, beta = like_rate_posterior(np.array([10, 1]), np.array([2, 5]), (0.75, 49.25))
    assert (alpha.tolist(), beta.tolist()) == ([2.75, 1.75], [57.25, 49.25])
    assert alpha[0] / (alpha[0] + beta[0]) == pytest.approx(0.045833, abs=1e-6)


def test_author_decay_halves_towards_its_floor():
    assert author_decay(np.arange(4)).tolist() == [1, 0.625, 0.4375, 0.34375]


def two_alike_and_one_apart(cosine):
    return np.array([[1, 0, 0], [cosine, np.sqrt(1 - cosine**2), 0], [0, 0, 1]])


@pytest.mark.parametrize(
    ("theta", "cosine", "count", "picks"),
    [
        (0.65, 0.80, 2, [0, 2]),
        (0.65, 0.75, 2, [0, 1]),
        (0.65, 0.99, 3, [0, 2, 1]),
        (0.5, 1.0, 3, [0, 2]),
        (0.65, 0.752618, 2, [0, 1]),
        (0.65, 0.752620, 2, [0, 2]),
    ],
)
def test_dpp_trades_value_for_variety(theta, cosine, count, picks):
    vectors = two_alike_and_one_apart(cosine)
    assert greedy_dpp(np.array([10, 9.5, 5]), vectors, vectors[:0], count, theta) == picks


@pytest.mark.parametrize("pins", [1, 2])
def test_a_pinned_post_counts_as_picked_and_is_not_returned(pins):
    vectors = two_alike_and_one_apart(0.99)
    assert greedy_dpp(np.array([9.5, 5]), vectors[1:], vectors[[0] * pins], 2, 0.65) == [1, 0]


@seeded
@given(randoms, st.integers(0, 3), st.floats(0.1, 0.8))
def test_each_dpp_pick_gives_the_largest_determinant(random, pins, theta):
    values, vectors = random.random(8) + 0.1, l2_normalize(random.normal(size=(8 + pins, 12)))
    quality = np.exp(theta / (2 * (1 - theta)) * np.append(values / values.max(), np.ones(pins)))
    kernel = np.outer(quality, quality) * (vectors @ vectors.T)
    chosen = list(range(8, 8 + pins))
    for _ in range(4):
        options = [[*chosen, one] for one in range(8) if one not in chosen]
        chosen = max(options, key=lambda rows: np.linalg.det(kernel[np.ix_(rows, rows)]))
    assert greedy_dpp(values, vectors[:8], vectors[8:], 4, theta) == chosen[pins:]


def test_lanes_get_turns_in_proportion_to_their_shares():
    share, turns = np.array([9, 1, 1, 2, 4.0]), np.zeros(5, int)
    for _ in range(80):
        turns[sainte_lague(share, turns, is_open=share < 9)] += 1
    assert turns.tolist() == [0, 10, 10, 20, 40]


def test_the_cosine_of_a_community_vector_is_exact():
    communities = Communities(csr_array(np.eye(3)), reader_ids=np.arange(3), ties=np.eye(3))
    reader = communities.ties_of(np.repeat([0, 1, 2], [3, 4, 12]))
    likes = [(0, 0, 1), (0, 1, 2), (1, 2, 0.01), (2, 2, 1), (2, 0, 5), (1, 99, 7)]
    posts, readers, weights = map(np.array, zip(*likes, strict=True))
    cosines = communities.post_vectors(posts, readers, weights, 3) @ reader
    # A partial norm would give the third post 12/13 too. A stranger's like adds nothing.
    assert cosines == pytest.approx([0.378412, 12 / 13, 27 / 13 / 26**0.5], abs=1e-6)


def test_a_duplicate_does_not_cost_a_list_its_turn():
    assert round_robin([[0, 1, 2], [0, 3], []]) == [0, 3, 1, 2]


@pytest.mark.parametrize(("diversity", "order"), [(0, [0, 1, 2]), (0.1, [0, 2, 1])])
def test_comirec_aggregation(diversity, order):
    found = comirec_order(np.array([0.9, 0.85, 0.8]), np.array([0, 0, 1]), diversity)
    assert found.tolist() == order


@seeded
@given(randoms, st.floats(0, 1))
def test_comirec_order_is_that_of_the_greedy_loop(random, diversity):
    scores, categories = random.random(20), random.integers(4, size=20)
    order, taken = [], Counter()
    while left := [item for item in range(20) if item not in order]:
        order.append(max(left, key=lambda i: scores[i] - diversity * taken[categories[i]]))
        taken[categories[order[-1]]] += 1
    assert comirec_order(scores, categories, diversity).tolist() == order


def test_the_ideal_list_of_ndcg_holds_every_relevant_post():
    metrics = top_of_list(np.isin(np.arange(12), [0, 2]), relevant_count=5)
    assert metrics == pytest.approx({"P@10": 0.2, "NDCG@10": 0.508740, "MRR": 1}, abs=1e-6)


def test_an_empty_list_scores_nothing():
    assert set(top_of_list(np.zeros(0, bool), relevant_count=5).values()) == {0}


@seeded
@given(*[st.lists(st.integers(0, 5), min_size=1, max_size=15)] * 2)
def test_auc_is_the_share_of_pairs_in_order(good, bad):
    pairs = [(one > other) + (one == other) / 2 for one in good for other in bad]
    relevant = np.arange(len(good + bad)) < len(good)
    assert auc(np.array(good + bad, float), relevant) == pytest.approx(np.mean(pairs))


def at_degrees(*angles):
    return np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])


LIKES = at_degrees(0, 10, 20, 90, 100, 115, 220)
WITHIN_30_DEGREES = np.cos(np.radians(30))


def test_the_steady_state_of_the_markov_chain():
    expected = [1.163719, 1.422061, 1.165052, 1.036560, 1.299744, 0.912862, 0.000003]
    assert capsules.steady_state(LIKES @ LIKES.T, 0.1) == pytest.approx(expected, abs=1e-6)


def test_capsules_start_from_the_dense_spots():
    assert capsules.density_peaks(LIKES, 0.1, WITHIN_30_DEGREES).tolist() == [1, 4]


def test_two_identical_likes_start_one_capsule():
    assert capsules.density_peaks(at_degrees(5, 5, 90), 0.1, WITHIN_30_DEGREES).tolist() == [0]


def test_an_outlier_neither_drags_nor_pushes_a_capsule():
    routed = capsules.hard_routing(LIKES, LIKES[[1, 4]])
    x, y = routed.vectors.T
    assert np.degrees(np.arctan2(y, x)) == pytest.approx([10, 101.61], abs=0.01)
    assert routed.owner.tolist() == [0, 0, 0, 1, 1, 1, 1]


def test_an_empty_capsule_is_dropped():
    assert len(capsules.hard_routing(LIKES[:3], at_degrees(10, 200)).vectors) == 1


def test_the_max_min_start_takes_the_outlier_second():
    assert capsules.max_min_start(LIKES, spread=0.1).tolist() == [0, 6]


def test_without_a_dense_spot_single_likes_stand_in():
    assert len(capsules.find_capsules(np.eye(4), 0.1, capsules.markov_start).vectors) == 2
