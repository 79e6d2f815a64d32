"""What is read a tap at a time must be what a whole pass would give."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
import torch

from recommender.core.caches import ByteCache
from recommender.nn.argus import head
from recommender.nn.argus.model import Argus, CrossAttendingArgus, DailyArgus
from recommender.nn.layers.transformer import HistoryTransformer
from recommender.nn.phoenix import Phoenix
from recommender.state.reader import ReaderState
from tests.support.factories import clustered_readers
from tests.support.factories.logs import START
from winnow.domain.events import Action, Event

# Longer than the room that a history is given at once, so that it has to grow.
SIZE = replace(clustered_readers.TINY.size, layers=2, width=64, history=40)
POSTS = 300
READERS = (1, 2, 3, 4)
ANSWERS = (Action.LIKE, Action.DISLIKE, Action.SKIP)


class Audience:
    """Readers with no past, and a network with random weights."""

    def __init__(self, kind=CrossAttendingArgus, seed=0, megabytes=64, size=SIZE):
        log = clustered_readers.interactions(posts=POSTS)
        self.state = clustered_readers.state_after(replace(log, events=[]))
        self.state.readers = {reader: ReaderState(reader) for reader in READERS}
        self.cache, self.random, self.now = ByteCache(megabytes), np.random.default_rng(seed), START
        with torch.random.fork_rng(), torch.no_grad():
            torch.manual_seed(seed)
            self.network = kind(clustered_readers.training_data(log).featurizer, size).eval()
            for weights in self.network.parameters():
                weights += 0.1 * torch.randn_like(weights)

    def do(self, reader, action, post):
        self.now += timedelta(minutes=20)
        self.state.apply(Event(reader, self.now, action, int(post)))

    def tap(self, reader, times=1):
        for _ in range(times):
            unread = sorted(set(range(1, POSTS + 1)) - self.state.readers[reader].seen.keys())
            self.do(reader, ANSWERS[self.random.integers(3)], self.random.choice(unread))

    def do_anything(self, reader):
        answered = list(self.state.readers[reader].steps)
        if not answered or self.random.random() < 0.7:
            self.tap(reader)
            return
        post = answered[-1] if self.random.random() < 0.5 else self.random.choice(answered)
        others = [*ANSWERS, Action.UNRATE, Action.UNRATE, Action.SAVE, Action.UNSAVE, None]
        if action := others[self.random.integers(len(others))]:
            self.do(reader, action, post)
        else:
            edited = clustered_readers.post(
                int(post), clustered_readers.text_of(self.random.integers(10**6))
            )
            self.state.put_posts(clustered_readers.embedded([edited]))

    def context_for(self, reader):
        user_models = replace(
            clustered_readers.USER_MODELS, attention=self.cache, daily_states=self.cache
        )
        return replace(
            clustered_readers.context_for(self.state, reader, self.now), user_models=user_models
        )

    def read(self, *readers):
        return self.network.pasts(list(map(self.context_for, readers)))

    @torch.inference_mode()
    def whole_pass(self, reader):
        sequence = self.network.sequence(self.context_for(reader))
        posts = self.network.indexed(self.state.catalogue, sequence.rows)[:, : SIZE.width]
        inputs = (posts, *map(torch.from_numpy, (sequence.feedback, sequence.surfaces)))
        return self.network.transformer(*(one[None] for one in inputs))[0]

    def check(self, *readers):
        for reader, past in zip(readers, self.read(*readers), strict=True):
            expected = self.whole_pass(reader)
            if isinstance(self.network, DailyArgus):
                assert_close(past.states[-1], expected[-1])
            else:
                assert_close(past.states, expected)
            if layer := getattr(self.network, "cross_attention", None):
                assert_close(past.keys_values(-1), layer.attention.keys_values(expected[None]))


def assert_close(found, expected):
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


@pytest.mark.parametrize("kind", [CrossAttendingArgus, Argus, DailyArgus, Phoenix])
@pytest.mark.parametrize("largest_batch", [1, 5])
def test_any_life_gives_the_states_of_a_whole_pass(kind, largest_batch):
    audience = Audience(kind, seed=largest_batch)
    random = audience.random
    audience.check(*READERS)
    for _ in range(200):
        for reader in random.choice(READERS, random.integers(5)).tolist():
            audience.do_anything(reader)
        if random.random() < 0.05:
            audience.cache.pop(next(iter(audience.cache)))
        audience.check(*random.choice(READERS, random.integers(largest_batch) + 1).tolist())
    longest = max(len(reader.steps) for reader in audience.state.readers.values())
    assert longest > 1.5 * SIZE.history, "some history was trimmed twice"


def test_a_history_that_is_taken_back_to_nothing_gives_the_states_of_a_whole_pass():
    audience = Audience()
    audience.tap(1, 34)
    for post in reversed(list(audience.state.readers[1].steps)):
        audience.check(1)
        audience.do(1, Action.UNRATE, post)
    audience.check(1)


def test_a_tap_costs_one_token_until_the_history_is_trimmed(monkeypatch):
    audience, computed, tokens = Audience(), [], HistoryTransformer.tokens

    def count(transformer, posts, *rest):
        computed.append(posts.shape[1])
        return tokens(transformer, posts, *rest)

    monkeypatch.setattr(HistoryTransformer, "tokens", count)
    audience.tap(1, 30)
    audience.read(1)
    for _ in range(12):
        audience.tap(1)
        audience.read(1)
        audience.read(1)
    audience.do(1, Action.SAVE, list(audience.state.readers[1].steps)[-3])
    audience.read(1)
    assert computed == [30, *[1] * 10, SIZE.history // 2 + 1, 1, 3]


@pytest.mark.parametrize(("megabytes", "kept"), [(0.13, 2), (0.01, 0)])
def test_the_cache_stays_within_its_bytes(megabytes, kept):
    audience = Audience(megabytes=megabytes)
    for _ in range(30):
        for reader in READERS:
            audience.tap(reader)
        audience.check(*READERS)
        assert len(audience.cache) == kept
        assert sum(past.nbytes for past in audience.cache.values()) <= megabytes * 2**20


def test_a_history_that_outgrows_the_whole_cache_is_dropped_from_it():
    audience = Audience(megabytes=0.1)
    for taps, kept in ((31, 1), (1, 0), (1, 0)):
        audience.tap(1, taps)
        audience.check(1)
        assert len(audience.cache) == kept


def test_a_failure_half_way_leaves_nothing_half_read(monkeypatch):
    audience = Audience()
    audience.tap(1, 5)
    audience.read(1)
    audience.tap(1)
    with monkeypatch.context() as patch:
        patch.setattr(audience.network.transformer.stack[1], "residual_ffn", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            audience.read(1)
    audience.check(1)


def test_the_rough_pass_keeps_the_top_ten_and_their_scores(monkeypatch):
    audience = Audience()
    audience.tap(1, SIZE.history)
    exact = clustered_readers.outputs(audience.network, audience.context_for(1))
    monkeypatch.setattr(head, "ROUGH_FROM", 0)
    monkeypatch.setattr(head, "has_bfloat16", lambda _: True)
    monkeypatch.setattr(head, "half_precision", lambda _: torch.autocast("cpu"))
    rough = clustered_readers.outputs(audience.network, audience.context_for(1))

    top = np.argsort(-exact[0])[:10]
    assert np.argsort(-rough[0])[:10].tolist() == top.tolist()
    assert rough[:, top] == pytest.approx(exact[:, top], abs=1e-4)
    assert 1e-4 < np.abs(rough - exact).max() < 0.1 * np.abs(exact).max()
