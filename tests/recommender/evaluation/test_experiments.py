from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from scipy import stats

from benchmarks.quality.experiments import Simulation
from recommender.evaluation.experiments import compare
from winnow.domain.experiments import Arm, Experiment, ExperimentMethod, Tally, Variant

AB = Experiment(1, Variant.FRESH, ExperimentMethod.AB, 100, datetime(2026, 3, 1, tzinfo=UTC), None)
READERS = range(4000)


def tallies(arm, likes, first_reader=0):
    """Readers give unequal numbers of answers, which must not change their weight."""
    return [
        Tally(first_reader + n, arm, 10 * (n + 1), liked * (n + 1)) for n, liked in enumerate(likes)
    ]


def test_a_reader_keeps_their_arm_for_every_card_and_in_every_process():
    assert all(len({AB.arm(reader, card) for card in range(20)}) == 1 for reader in range(50))
    assert "".join(AB.arm(reader, 0)[0] for reader in range(12)) == "cttccttcctcc"


@pytest.mark.parametrize("percent", [10, 50, 100])
def test_the_chosen_share_takes_part_half_on_each_side(percent):
    arms = Counter(replace(AB, percent=percent).arm(reader, 0) for reader in READERS)
    for arm in Arm:
        assert stats.binomtest(arms[arm], len(READERS), percent / 200).pvalue > 0.001
    assert (arms[None] == 0) == (percent == 100)


def test_each_experiment_draws_its_sides_afresh():
    kept = np.mean([AB.arm(reader, 0) is replace(AB, id=2).arm(reader, 0) for reader in READERS])
    assert kept == pytest.approx(0.5, abs=0.03)


def test_in_a_team_draft_both_sides_pick_in_each_round_and_either_may_go_first():
    draft = replace(AB, method=ExperimentMethod.INTERLEAVING)
    rounds = Counter((draft.arm(7, card), draft.arm(7, card + 1)) for card in range(0, 4000, 2))
    assert set(rounds) == {(Arm.CONTROL, Arm.TREATMENT), (Arm.TREATMENT, Arm.CONTROL)}
    assert min(rounds.values()) > 920


@pytest.mark.parametrize(
    ("method", "control", "treatment"),
    [
        (ExperimentMethod.AB, [1, 5, 2, 8], [6, 7, 6, 9, 7, 8, 5]),
        (ExperimentMethod.INTERLEAVING, [1, 5, 2, 8, 4], [3, 6, 5, 9, 4]),
    ],
)
def test_intervals_are_scipys(method, control, treatment):
    rates = np.divide(treatment, 10), np.divide(control, 10)
    is_ab = method is ExperimentMethod.AB
    test = stats.ttest_ind(*rates, equal_var=False) if is_ab else stats.ttest_rel(*rates)
    found = compare(
        tallies(Arm.CONTROL, control) + tallies(Arm.TREATMENT, treatment, 100 * is_ab), method
    )
    interval = found.difference - found.margin, found.difference + found.margin
    assert interval == pytest.approx(tuple(test.confidence_interval()))
    assert found.is_clear == (test.pvalue < 0.05)


def test_interleaving_leaves_out_a_reader_who_met_one_side_only():
    both = tallies(Arm.CONTROL, [1, 5, 2]) + tallies(Arm.TREATMENT, [3, 6, 5])
    lone = Tally(99, Arm.TREATMENT, 1, 1)
    assert compare([*both, lone], ExperimentMethod.INTERLEAVING) == compare(
        both, ExperimentMethod.INTERLEAVING
    )


@pytest.mark.parametrize("method", ExperimentMethod)
@pytest.mark.parametrize(
    ("control", "treatment"),
    [([], []), ([1, 2], [8, 9, 7]), ([0] * 3, [10] * 3), ([1] * 3, [2] * 3)],
)
def test_too_few_readers_or_no_spread_give_no_verdict(method, control, treatment):
    found = compare(tallies(Arm.CONTROL, control) + tallies(Arm.TREATMENT, treatment), method)
    assert (found.margin, found.is_clear) == (None, False)


@pytest.mark.parametrize("method", ExperimentMethod)
def test_equal_variants_are_called_different_one_time_in_twenty(method):
    assert 0.035 < sum(Simulation(method, pool=500).verdicts(30, 0, runs=1500)) < 0.065


def test_interleaving_finds_a_gain_that_an_ab_test_of_the_same_readers_misses():
    power = {
        one: Simulation(one, pool=500).verdicts(200, 0.05, runs=200)[0] for one in ExperimentMethod
    }
    assert power[ExperimentMethod.AB] < 0.5
    assert power[ExperimentMethod.INTERLEAVING] > 0.8
