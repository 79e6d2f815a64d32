"""Which networks join the feed, and what the ranker may learn from them."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from recommender.core.arrays import NO_ROWS
from recommender.nn.config import RETRIEVERS, SERVED_NETWORKS
from recommender.nn.network_set import NetworkSet
from recommender.pipeline.default import LEARNED_QUOTA
from recommender.ranking.features import GROUPS, group_of
from recommender.state.engagement import RATING
from recommender.training import forward_selection, gate, trainer
from recommender.training.examples import Examples
from recommender.training.retrieval_recall import Retrieval
from tests.support.factories import clustered_readers, logs
from winnow.domain.events import Action
from winnow.domain.models import GateOutcome, feature_names, retriever_names


def admitted(trials):
    return [name for name, trial in trials.items() if trial.outcome is GateOutcome.PROMOTED]


class ReaderDays:
    def __init__(self, seed, count=60):
        self.random = np.random.default_rng(seed)
        self.readers = np.repeat(np.arange(count), 10)
        self.answers = self.random.integers(3, size=len(self.readers))

    def score(self, knowledge):
        return knowledge * RATING[self.answers] + self.random.normal(size=len(self.answers))

    def trials(self, base, **scores):
        features = {f"{name}.score": score for name, score in scores.items()}
        examples = Examples(
            features, self.answers, self.readers, self.readers, self.readers * 0.0, self.readers < 0
        )
        return forward_selection.as_features(list(scores), base, examples)


@pytest.mark.parametrize("base_knows", [0, 1])
def test_noise_is_rarely_admitted(base_knows):
    passes = [
        bool(admitted(one.trials(one.score(base_knows), noise=one.score(0))))
        for one in map(ReaderDays, range(100))
    ]
    assert np.mean(passes) <= 0.1


def test_a_real_signal_is_admitted_and_its_duplicate_is_not():
    one = ReaderDays(0)
    signal = one.score(1.5)
    trials = one.trials(one.score(0.5), noise=one.score(0), first=signal, second=2 * signal)
    assert admitted(trials) == ["first"]
    assert trials["second"].incumbent == trials["first"].challenger


def test_two_networks_that_know_different_things_are_both_admitted():
    one = ReaderDays(0, count=200)
    assert admitted(one.trials(one.score(0.5), a=one.score(1), b=one.score(1))) == ["a", "b"]


@pytest.mark.parametrize("count", [1, 19])
def test_too_few_reader_days_admit_nothing(count):
    one = ReaderDays(0, count)
    assert one.trials(one.score(0), a=one.score(9))["a"].outcome is GateOutcome.TOO_LITTLE_DATA


def retrievals(**proposals):
    """Thirty requests, after each of which posts 0 to 2 were liked."""
    silent = {
        one.name: NO_ROWS
        for one in forward_selection.pipeline_with_all_retrievers(
            RETRIEVERS, timedelta.max
        ).retrievers
    }
    found = {name: np.array(rows) for name, rows in proposals.items()}
    return [Retrieval(silent | found, np.arange(3))] * 30


def test_a_source_is_admitted_only_for_likes_that_no_other_finds():
    found = retrievals(newest=[0], phoenix=[0], mind=[1, 2], elsa=[1], beeformer=[9])
    assert admitted(forward_selection.as_sources(RETRIEVERS, found)) == ["mind"]


def test_a_source_must_find_more_than_it_displaces():
    pipeline = forward_selection.pipeline_with_all_retrievers([], timedelta.max)
    (quota,) = (one.quota for one in pipeline.retrievers if one.name == "newest")
    found = retrievals(newest=[9] * (quota - 1) + [0], mind=[1] + [9] * LEARNED_QUOTA + [2])
    trial = forward_selection.as_sources(["mind"], found)["mind"]
    assert trial.outcome is GateOutcome.NOT_BETTER
    assert (trial.challenger, trial.incumbent) == pytest.approx((1 / 3, 1 / 3))


@pytest.fixture(scope="module")
def watched():
    """A training, and the logs that its networks were given."""
    given, trained = [], NetworkSet.trained

    def watch(log, *arguments):
        given.append(log)
        return trained(log, *arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(NetworkSet, "trained", watch)
        return logs.trained_on(
            clustered_readers.interactions(topical=False), networks=clustered_readers.TINY
        ), given


def test_a_network_that_finds_the_clusters_is_admitted_and_read_by_the_ranker(watched):
    training, _ = watched
    admissions = training.checkpoint.admissions
    features, sources = feature_names(admissions), retriever_names(admissions)
    assert tuple(admissions) == SERVED_NETWORKS
    assert 0 < len(features) < len(admissions)
    read = set(map(group_of, training.model.heads["like"].trees.names))
    assert read - set(GROUPS) == set(features)
    assert set(training.bundle.networks) == {*features, *sources}


def test_the_ranker_sees_no_score_of_an_event_that_a_network_was_trained_on(watched):
    training, (early, final) = watched
    examples, cut = training.examples, training.checkpoint.cut
    assert early.events[-1].time.timestamp() < cut
    assert final.events == clustered_readers.interactions(topical=False).events
    assert (examples.times < cut).mean() == 0.5
    for name, column in examples.features.items():
        is_seen = (examples.times < cut) & (group_of(name) in SERVED_NETWORKS)
        assert np.array_equal(np.isnan(column), is_seen), name


def without_requests(log):
    """As imported history is: each answer has a moment of its own."""
    events = [
        replace(event, time=event.time + timedelta(milliseconds=n), request=None)
        for n, event in enumerate(log.events)
    ]
    return replace(log, events=events)


@pytest.mark.parametrize(
    "log",
    [
        lambda: clustered_readers.interactions(readers=1, days=110, posts=880),
        lambda: without_requests(clustered_readers.interactions(readers=14, days=6, daily=7)),
        lambda: clustered_readers.with_identical_texts(
            clustered_readers.interactions(readers=14, posts=64)
        ),
    ],
    ids=["one reader", "no requests", "identical texts"],
)
def test_a_degenerate_log_gives_trials_that_can_be_stored(log, monkeypatch):
    monkeypatch.setattr(trainer, "FEWEST_FOR_NETWORKS", 500)
    monkeypatch.setattr(gate, "FEWEST_READER_DAYS", 10)
    monkeypatch.setattr(trainer, "FEWEST_READER_DAYS", 10)
    training = logs.trained_on(log(), networks=clustered_readers.TINY)
    trials = [training.trial, *(one.as_feature for one in training.checkpoint.admissions.values())]
    assert np.isfinite([(one.challenger, one.incumbent, one.margin) for one in trials]).all()


def test_a_small_log_trains_no_networks():
    training = logs.trained_on(
        logs.interactions(logs.likes_old_posts), networks=clustered_readers.TINY
    )
    assert training.checkpoint is None
    assert training.model


def test_nor_does_one_whose_earlier_cards_were_all_answered_late(monkeypatch):
    monkeypatch.setattr(trainer, "FEWEST_FOR_NETWORKS", 500)
    log = logs.interactions(logs.likes_old_posts)
    shown = [replace(event, action=Action.SHOWN) for event in log.events]
    late = clustered_readers.with_every_event(log, time=logs.START + 9 * logs.DAY).events
    training = logs.trained_on(replace(log, events=shown + late), networks=clustered_readers.TINY)
    assert training.checkpoint is None
    assert training.model
