import io
import json
from dataclasses import replace
from datetime import timedelta
from zipfile import ZipFile

import numpy as np
import pytest

from recommender.context.context import RankingContext
from recommender.context.user_models import build_user_models
from recommender.core.arrays import top_k
from recommender.evaluation.metrics import auc
from recommender.ranking.features import COSTLY_GROUPS, LiveFeatures, group_of
from recommender.ranking.gbdt import GbdtRanker, Head
from recommender.ranking.scoring import HeuristicRanker
from recommender.state.engagement import Feedback
from recommender.state.interaction_log import impressions, walk
from recommender.training import FEWEST_ANSWERS, gate
from recommender.training.examples import DAY_SECONDS, Examples
from recommender.training.labels import LINGER, ActionLabels
from tests.support.factories import logs
from tests.support.factories.logs import (
    interactions,
    likes_old_posts,
    promotion,
    trained_on,
)
from winnow.domain.events import Action, Event
from winnow.domain.models import GateOutcome


def test_a_learnable_pattern_is_promoted():
    trial = promotion().trial
    assert (trial.outcome, trial.examples) == (GateOutcome.PROMOTED, 768)
    assert trial.challenger > 0.7 > trial.incumbent


def test_noise_is_not_promoted():
    training = trained_on(interactions(logs.tosses_a_coin))
    assert (training.trial.outcome, training.model) == (GateOutcome.NOT_BETTER, None)


def reader_days_of_six(random, count):
    readers = np.repeat(np.arange(count), 6)
    return Examples(
        {}, random.integers(3, size=len(readers)), readers, readers, readers * 0.0, readers < 0
    )


def test_noise_passes_the_gate_about_once_in_twenty():
    random, passes = np.random.default_rng(0), []
    for _ in range(1000):
        held_out = reader_days_of_six(random, 25)
        trial = gate.compare_models(*random.random((2, len(held_out))), held_out, 0)
        passes.append(trial.outcome is GateOutcome.PROMOTED)
    assert 0.03 < np.mean(passes) < 0.065


def test_noise_passes_no_more_often_when_reader_days_differ_in_size():
    random, passes = np.random.default_rng(0), []
    for _ in range(1000):
        readers = np.repeat(np.arange(40), random.choice([2, 3, 5, 60], 40, p=[0.4, 0.3, 0.2, 0.1]))
        answers = random.integers(3, size=len(readers))
        held_out = Examples({}, answers, readers, readers, readers * 0.0, readers < 0)
        trial = gate.compare_models(*random.random((2, len(held_out))), held_out, 0)
        passes.append(trial.outcome is GateOutcome.PROMOTED)
    assert np.mean(passes) < 0.065


def test_tiny_reader_days_do_not_drown_a_real_gain():
    random = np.random.default_rng(0)
    readers = np.repeat(np.arange(230), [2] * 200 + [60] * 30)
    held_out = Examples(
        {}, random.integers(2, size=len(readers)), readers, readers, readers * 0.0, readers < 0
    )
    noise = random.normal(size=(2, len(readers)))
    # The challenger knows something, but only about the readers who rate a lot.
    knows = 0.6 * (held_out.answers == 0) * (readers >= 200)
    assert (
        gate.compare_models(noise[0] + knows, noise[1], held_out, 0).outcome is GateOutcome.PROMOTED
    )


def test_an_equal_model_is_not_promoted():
    held_out = reader_days_of_six(np.random.default_rng(0), 25)
    scores = -1.0 * held_out.answers
    assert gate.compare_models(scores, scores, held_out, 0).outcome is GateOutcome.NOT_BETTER


@pytest.mark.parametrize(
    "log",
    [
        lambda: interactions(likes_old_posts, days=0),
        lambda: interactions(likes_old_posts, readers=10),
        lambda: interactions(lambda age: 1),
    ],
    ids=["no answers", "just too few", "only likes"],
)
def test_too_little_data_keeps_the_untrained_ranker(log):
    assert 10 * 8 * logs.SHOWN_TOGETHER < FEWEST_ANSWERS
    training = trained_on(log())
    assert (training.trial.outcome, training.model) == (GateOutcome.TOO_LITTLE_DATA, None)


def test_a_rare_action_falls_back_to_its_prior():
    heads, features = promotion().model.heads, promotion().examples.features
    assert {action for action, head in heads.items() if head.trees} == {"like", "dislike"}
    assert set(heads["report"].probability(features)) == {0}
    assert set(Head(0.01).probability(features)) == {0.01}
    assert heads["like"].probability(features).mean() == pytest.approx(
        heads["like"].base_rate, abs=0.01
    )


@pytest.mark.parametrize(("seen_until", "first_held_out"), [(-np.inf, 75), (10, 75), (79, 90)])
def test_the_held_out_events_are_the_latest_and_new_to_the_incumbent(seen_until, first_held_out):
    assert gate.held_out_from(np.arange(101.0), seen_until) == first_held_out


def test_a_challenger_is_judged_only_on_what_the_incumbent_has_not_seen():
    log, incumbent = logs.learnable(), promotion().model
    assert incumbent.trained_until == log.events[-1].time.timestamp()
    assert trained_on(log, incumbent).trial.sittings == 0
    a_day_behind = replace(incumbent, trained_until=incumbent.trained_until - DAY_SECONDS)
    trial = trained_on(log, a_day_behind).trial
    assert trial.outcome is GateOutcome.TOO_LITTLE_DATA
    assert 0 < trial.sittings <= 8


@pytest.fixture(scope="module")
def pools():
    """For each reader on the last day, the features of all their unread posts."""
    log, user_models = logs.learnable(), build_user_models(logs.ENCODER)
    requests = (
        RankingContext(state, reader, stop.time, np.random.default_rng(0), user_models)
        for state, reader, stop, _ in walk(log, impressions(log.events)[-16:])
    )
    return [LiveFeatures(one, np.flatnonzero(~one.posts.seen)).complete() for one in requests]


@pytest.fixture
def unread(pools):
    return pools[0]


def test_the_promoted_model_has_learned_the_pattern(unread):
    is_old = unread["post.hours"] > np.median(unread["post.hours"])
    assert (
        auc(promotion().model.final(unread), is_old)
        > 0.8
        > auc(HeuristicRanker().final(unread), is_old)
    )


def test_the_light_ranker_keeps_the_top_ten(pools):
    model = promotion().model
    assert not {group_of(name) for name in model.distilled.names} & set(COSTLY_GROUPS)
    kept = [np.isin(top_k(model.final(pool), 10), top_k(model.light(pool), 300)) for pool in pools]
    assert np.mean(kept) >= 0.95


def test_the_artefact_gives_equal_scores_and_holds_no_pickle(unread):
    model = promotion().model
    loaded = GbdtRanker.from_bytes(artefact := model.to_bytes())
    assert loaded.trained_until == model.trained_until
    assert loaded.final(unread).tolist() == model.final(unread).tolist()
    assert loaded.light(unread).tolist() == model.light(unread).tolist()
    with ZipFile(io.BytesIO(artefact)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert json.loads(parts.pop("model.json"))["inputs"].keys() == {"like", "dislike", "light"}
    assert {part[:4] for part in parts.values()} == {b"CBM1"}


def log_of(*lines):
    """From seconds, an action, a post and perhaps a source; all by one reader."""
    return [
        Event(1, logs.START + timedelta(seconds=seconds), Action(action), *about)
        for seconds, action, *about in lines
    ]


def labels_of(events):
    examples = Examples.of(impressions(events), {})
    return {
        action: examples.posts[happened].tolist()
        for action, happened in ActionLabels(events).of(examples).items()
    }


def test_a_card_is_an_example_only_while_it_has_an_answer():
    events = log_of(
        *((post, "shown", post) for post in (1, 2, 3, 4)),
        (10, "like", 2),
        (11, "like", 3),
        (12, "save", 4),
        (13, "dislike", 2),
        (14, "unrate", 3),
    )
    examples = Examples.of(impressions(events), {})
    assert (examples.posts.tolist(), examples.answers.tolist()) == ([2], [Feedback.DISLIKE])
    assert examples.times.tolist() == [events[1].time.timestamp()]


def test_an_example_does_not_see_its_own_answer():
    events = log_of((0, "shown", 1), (1, "like", 1), (1, "shown", 2), (2, "like", 2))
    log = replace(interactions(likes_old_posts, days=0, posts=5), events=events)
    for state, reader, _, rows in walk(log, impressions(events)):
        assert not state.engagement.by_post.totals[rows].any()
        assert log.posts.posts[rows[0]].id not in reader.seen


@pytest.mark.parametrize("action", ["save", "follow", "mute", "report"])
def test_an_action_labels_its_card_until_it_is_undone(action):
    def about(post):
        return (post, post + 10) if action in ("follow", "mute") else (post,)

    events = log_of(
        *((0, "skip", post) for post in (1, 2, 3, 4)),
        *((1, action, *about(post)) for post in (1, 2, 3)),
        *((2, f"un{action}", *about(post)) for post in (2, 3)),
        (3, action, *about(3)),
    )
    assert labels_of(events)[action] == [1, 3]


@pytest.mark.parametrize("action", ["follow", "mute"])
@pytest.mark.parametrize("undone_on", [None, 2], ids=["in a list", "on another card"])
def test_an_action_on_a_source_may_be_undone_elsewhere(action, undone_on):
    events = log_of((0, "skip", 1), (1, action, 1, 7), (2, f"un{action}", undone_on, 7))
    assert labels_of(events)[action] == []


@pytest.mark.parametrize(
    ("slow", "quick", "label"), [("like", "skip", [1]), ("skip", "like", None)]
)
def test_lingering_is_a_label_only_where_it_goes_with_liking(slow, quick, label):
    shown = [(0, "shown", post) for post in (1, 2, 3)]
    events = log_of(*shown, (3, quick, 2), (60, slow, 1), (7200, quick, 3))
    assert labels_of(events).get(LINGER) == label
