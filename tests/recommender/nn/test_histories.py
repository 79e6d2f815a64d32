"""Training reads a reader's history as serving does."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import torch

from recommender.nn.argus import objectives
from recommender.nn.argus.model import Argus
from recommender.nn.windows import TrainingBatch, batches_of, windows_of
from recommender.state.engagement import ACTIONS
from recommender.state.reader import ReaderState
from recommender.state.sequence import InteractionSequence, window_start
from tests.support.factories import clustered_readers
from tests.support.factories.clustered_readers import (
    context_for,
    interactions,
    network_set,
    outputs,
    state_after,
)
from tests.support.factories.logs import DAY, START
from winnow.domain.events import Action, Event, Surface

MINUTE = timedelta(minutes=1)


def everything(sequence):
    return np.ones(len(sequence), bool)


def one_card_at_a_time():
    """Some cards are answered only after later ones were shown."""
    random, events = np.random.default_rng(0), []
    for post in range(1, 91):
        shown = START + post * timedelta(hours=2)
        answered = shown + MINUTE * int(random.choice([1, 1, 1, 301]))
        action = [Action.LIKE, Action.DISLIKE, Action.SKIP][random.integers(3)]
        events += [Event(1, shown, Action.SHOWN, post), Event(1, answered, action, post)]
        events += [Event(1, answered, Action.SAVE, post)] * (post % 7 == 0)
    return replace(interactions(), events=sorted(events, key=lambda event: event.time))


@pytest.mark.parametrize("name", ["argus", "argus-daily", "phoenix"])
def test_a_targets_state_is_the_one_that_serving_had(name):
    log, network, checked = one_card_at_a_time(), network_set().networks[name], 0
    data, length, state_then = (
        clustered_readers.training_data(log),
        network.size.history,
        state_after(log),
    )
    catalogue, lag = data.catalogue, DAY if name == "argus-daily" else 0 * DAY
    assert getattr(network, "lag", 0) == lag.total_seconds()
    posts = network.embedding(network.item_features(catalogue, np.arange(len(catalogue))))
    for windows in batches_of(data.sequences, everything, length, 200, lag.total_seconds()):
        batch = TrainingBatch.of(windows, data.device)
        states = network.transformer(posts[batch.history.rows], *batch.history[1:])
        for window, in_training in zip(windows, batch.at_request(states), strict=True):
            for shown, state in zip(window.targets.shown, in_training, strict=False):
                past = log.before(datetime.fromtimestamp(shown, UTC) - lag).events
                state_then.readers[1] = ReaderState.after(1, past)
                (read,) = network.pasts([context_for(state_then, now=START + 99 * DAY)])
                served = read.states[-1]
                torch.testing.assert_close(state, served, atol=1e-4, rtol=0)
                checked += 1
    assert checked == 90 > 2 * length


def test_in_fine_tuning_a_candidate_attends_to_nothing_after_its_request(monkeypatch):
    log, argus, predicted = one_card_at_a_time(), network_set().networks["argus"], []
    monkeypatch.setattr(objectives, "action_loss", lambda one, _: predicted.append(one) or 0)
    data = clustered_readers.training_data(log)
    data.featurizer, data.novelty = argus.featurizer, 0
    (windows,) = batches_of(data.sequences, everything, argus.size.history, 1000)
    list(objectives._losses(argus, data, windows))
    served = [
        outputs(argus, context_for(state_after(log.before(datetime.fromtimestamp(shown, UTC)))))[
            1:, row
        ]
        for window in windows
        for row, shown in zip(window.targets.rows, window.targets.shown, strict=True)
    ]
    np.testing.assert_allclose(predicted[0].detach(), served, atol=1e-4)


def test_a_window_keeps_more_than_half_its_length_and_moves_by_halves():
    counts = np.arange(100)
    starts = window_start(counts, 8)
    assert not starts[:9].any()
    assert set((counts - starts)[9:]) == {5, 6, 7, 8}
    assert set(np.diff(starts)) == {0, 4}


def test_later_events_change_no_earlier_window():
    log = one_card_at_a_time()
    state = state_after(log)
    for moment in (START + days * DAY for days in range(8)):
        then = ReaderState.after(1, log.before(moment).events)
        expected = InteractionSequence.of(then, state.catalogue, 16)
        found = InteractionSequence.of(
            state.readers[1], state.catalogue, 16, before=moment.timestamp()
        )
        np.testing.assert_equal(vars(found), vars(expected))


@pytest.mark.parametrize("name", clustered_readers.NAMES)
def test_only_the_daily_model_waits_for_midnight_to_see_a_tap(name):
    state, network, noon = (
        state_after(interactions()),
        network_set().networks[name],
        START + 9.5 * DAY,
    )
    before = outputs(network, context_for(state, now=noon))
    unread = state.catalogue.post_ids[~context_for(state).posts.seen]
    state.apply(
        Event(1, noon - MINUTE, Action.LIKE, int(unread[clustered_readers.is_own(1, unread)][0]))
    )
    is_unchanged = np.array_equal(outputs(network, context_for(state, now=noon)), before)
    assert is_unchanged == (name == "argus-daily")
    assert not np.array_equal(outputs(network, context_for(state, now=noon + DAY / 2)), before)


@pytest.mark.parametrize("name", clustered_readers.NAMES)
def test_a_withdrawn_like_stops_counting_at_once(name):
    log, network = interactions(), network_set().networks[name]
    like = [one for one in log.events if (one.reader_id, one.action) == (1, Action.LIKE)][-1]
    state = state_after(log)
    before = outputs(network, context_for(state))
    state.apply(Event(1, context_for(state).now, Action.UNRATE, like.post_id))
    never = state_after(replace(log, events=[one for one in log.events if one is not like]))
    after = outputs(network, context_for(state))
    np.testing.assert_allclose(after, outputs(network, context_for(never)), atol=1e-5)
    assert not np.array_equal(after, before)


def sequence_of(*lines):
    """From an action, a post and perhaps a source, a minute apart."""
    events = [
        Event(1, START + n * MINUTE, Action(action), *about)
        for n, (action, *about) in enumerate(lines)
    ]
    state = state_after(replace(interactions(), events=events))
    return InteractionSequence.of(state.readers[1], state.catalogue)


def told(sequence):
    return [
        (row + 1, *(ACTIONS[column] for column in np.flatnonzero(feedback)))
        for row, feedback in zip(sequence.rows, sequence.feedback, strict=True)
    ]


def test_a_changed_answer_moves_to_the_end_and_a_withdrawn_one_goes():
    sequence = sequence_of(("like", 1), ("skip", 2), ("like", 3), ("dislike", 1), ("unrate", 3))
    assert told(sequence) == [(2, "skip"), (1, "dislike")]


def test_a_changed_answer_is_predicted_from_when_its_card_was_shown():
    sequence = sequence_of(("like", 1), ("shown", 2), ("like", 2), ("like", 3), ("dislike", 2))
    (window,) = windows_of(sequence, sequence.rows == 1, 8, 0)
    assert (told(window.history), told(window.targets)) == ([(1, "like")], [(2, "dislike")])


def test_a_mark_is_feedback_until_it_is_undone():
    lines = [("like", 1), ("save", 1), ("skip", 2), ("mute", 2, 3), ("save", 2)]
    assert told(sequence_of(*lines)) == [(1, "like", "save"), (2, "skip", "save", "mute")]
    undone = sequence_of(*lines, ("unsave", 2), ("unmute", None, 3))
    assert told(undone) == [(1, "like", "save"), (2, "skip")]


def test_unfollowing_a_source_takes_the_mark_from_all_its_cards():
    lines = [("like", 1), ("like", 4), ("follow", 1, 2), ("follow", 4, 2), ("follow", None, 2)]
    assert told(sequence_of(*lines)) == [(1, "like", "follow"), (4, "like", "follow")]
    assert told(sequence_of(*lines, ("unfollow", None, 2))) == [(1, "like"), (4, "like")]


def test_an_answer_about_a_pruned_post_is_left_out():
    assert told(sequence_of(("like", 1), ("like", 5000))) == [(1, "like")]


def test_a_search_enters_the_history_but_is_no_fine_tuning_target(monkeypatch):
    surfaces = [Surface.SEARCH, Surface.FEED, Surface.SEARCH, Surface.DIGEST]
    events = [
        Event(1, START + post * MINUTE, Action.LIKE, post, context=surface)
        for post, surface in enumerate(surfaces, 1)
    ]
    data, taught = clustered_readers.training_data(replace(interactions(), events=events)), []
    monkeypatch.setattr(objectives, "run_training", lambda _, __, one, *___: taught.append(one))
    pretrained = objectives.pretrain(data, clustered_readers.TINY.size)
    objectives.fine_tune(Argus(data.featurizer, clustered_readers.TINY.size), data, pretrained)
    ((pretraining,),), ((fine_tuning,),) = taught
    assert pretraining.targets.rows.tolist() == [0, 1, 2, 3]
    assert fine_tuning.targets.rows.tolist() == [1, 3]
    assert fine_tuning.history.rows.tolist() == [0, 1, 2]


def test_neither_a_forwarded_post_nor_a_later_one_changes_any_weight():
    log = interactions(readers=4, days=3, posts=40)
    forwarded = clustered_readers.post(41, "a private letter")
    later = replace(clustered_readers.post(42, "news of next year"), published_at=START + 365 * DAY)
    forward = Event(1, START, Action.LIKE, forwarded.id, context=Surface.FORWARD)
    posts = clustered_readers.embedded([*log.posts.posts, forwarded, later])
    more = replace(log, posts=posts, events=[forward, *log.events])
    plain, found = clustered_readers.trained(log).networks, clustered_readers.trained(more).networks
    assert [
        name for name in plain if not clustered_readers.same_weights(plain[name], found[name])
    ] == []
