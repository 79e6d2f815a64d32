"""What every network must do."""

import io
import json
import weakref
from dataclasses import replace
from functools import cache
from zipfile import ZipFile

import numpy as np
import pytest
import safetensors.numpy

from recommender.core.arrays import NO_ROWS
from recommender.evaluation.metrics import auc
from recommender.nn.argus.model import Argus
from recommender.nn.config import ARTICLE, NetworkConfig
from recommender.nn.mind import Mind
from recommender.nn.network_set import NetworkSet
from recommender.nn.phoenix import Phoenix
from tests.support.factories import clustered_readers
from tests.support.factories.clustered_readers import (
    NAMES,
    context_for,
    interactions,
    network_set,
    outputs,
    state_after,
)
from winnow.domain.events import Action, Surface

STRANGER = 999


@pytest.fixture(params=NAMES)
def name(request):
    return request.param


@pytest.fixture
def network(name):
    return network_set().networks[name]


@pytest.fixture
def state():
    return state_after(interactions())


def small():
    return interactions(readers=4, days=3, posts=40)


def test_an_unknown_reader_gets_finite_scores(network, state):
    found = network.scorer(context_for(state, STRANGER))(np.arange(120))
    assert found["score"].shape == (120,)
    assert np.isfinite(list(found.values())).all()


@pytest.mark.parametrize("reader", [1, STRANGER])
def test_no_rows_give_no_scores(network, state, reader):
    assert outputs(network, context_for(state, reader), NO_ROWS).shape[1] == 0


def test_a_score_never_depends_on_the_other_candidates(network, state):
    random = np.random.default_rng(0)
    for reader in (1, 2, STRANGER):
        together = outputs(network, context_for(state, reader))
        for count in (1, 2, *random.integers(3, 200, size=5)):
            rows = random.integers(120, size=count)
            apart = outputs(network, context_for(state, reader), rows)
            np.testing.assert_allclose(apart, together[:, rows], atol=1e-4)


def test_a_context_is_freed_without_the_garbage_collector(network, state):
    context = context_for(state)
    context = replace(context, user_models=replace(context.user_models, networks={"it": network}))
    context.network_scores("it")(np.arange(120))
    rated = context.typed.scope.rated()
    assert len(rated) == len(context.profile.taste.mean(rated))
    assert len(context.profile.affinities())
    left = weakref.ref(context)
    del context
    assert left() is None


def cluster_auc(network, state, posts):
    """Over the posts that each reader has not answered."""
    results = []
    for reader in range(1, 9):
        unread = np.array([post for post in posts if post not in state.readers[reader].seen])
        scores = network.scorer(context_for(state, reader))(state.catalogue.rows(unread))["score"]
        results.append(auc(scores, clustered_readers.is_own(reader, unread)))
    return np.mean(results)


def test_it_learns_the_readers_topics(network, state):
    assert cluster_auc(network, state, range(1, 121)) > 0.9


@pytest.mark.parametrize(
    ("name", "audience", "least"),
    [
        ("elsa", {}, 0.9),
        ("phoenix", {}, 0.7),
        ("mind", {}, 0.65),
        # These readers are shown posts at random, so pre-training has only noise to learn.
        ("argus-from-scratch", {"readers": 256, "days": 3, "posts": 40}, 0.9),
    ],
)
def test_it_learns_who_likes_alike_where_the_text_says_nothing(name, audience, least, monkeypatch):
    clustered_readers.configure(monkeypatch, Mind, epochs=40)  # So few likes make one batch.
    log = interactions(topical=False, **audience)
    state, network = state_after(log), clustered_readers.trained(log, [name]).networks[name]
    assert cluster_auc(network, state, state.catalogue.post_ids) > least


def test_a_post_published_after_training_is_judged_by_its_text(name, network, state):
    outputs(network, context_for(state))
    new = range(1001, 1041)
    state.put_posts(
        clustered_readers.embedded(
            [clustered_readers.post(n, clustered_readers.text_of(n)) for n in new]
        )
    )
    if name == "elsa":
        assert not outputs(network, context_for(state), state.catalogue.rows(new)).any()
    else:
        assert cluster_auc(network, state, new) > 0.85


def test_an_edited_post_is_indexed_again(name, network, state):
    row = np.flatnonzero(~context_for(state).posts.seen)[0]
    edit = clustered_readers.embedded(
        [replace(state.catalogue.posts[row], text="other words altogether")]
    )
    before = outputs(network, context_for(state))
    state.put_posts(edit)
    (never_indexed := state_after(interactions())).put_posts(edit)
    after = outputs(network, context_for(state))
    np.testing.assert_allclose(after, outputs(network, context_for(never_indexed)), atol=1e-4)
    changed = np.flatnonzero(np.abs(after - before).max(axis=0) > 1e-4).tolist()
    assert changed == ([] if name == "elsa" else [row])


def test_the_artefact_gives_equal_scores(state):
    loaded = NetworkSet.from_bytes(network_set().to_bytes())
    assert (loaded.recipe, tuple(loaded.networks)) == (clustered_readers.TINY, NAMES)
    for name, network in network_set().networks.items():
        found = outputs(loaded.networks[name], context_for(state))
        np.testing.assert_array_equal(found, outputs(network, context_for(state)), name)


def test_the_artefact_holds_only_json_and_safetensors():
    with ZipFile(io.BytesIO(network_set().to_bytes())) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert (
        json.loads(parts.pop("recipe.json"))["size"]["width"] == clustered_readers.TINY.size.width
    )
    assert len(parts) == 1 + len(NAMES)
    assert all(map(safetensors.numpy.load, parts.values()))


@cache
def trained_together(seed):
    return clustered_readers.trained(small(), seed=seed).networks


def test_the_seed_alone_decides_the_weights(name):
    alone = clustered_readers.trained(small(), [name]).networks[name]
    assert clustered_readers.same_weights(alone, trained_together(0)[name])


def test_another_seed_gives_other_weights():
    assert not clustered_readers.same_weights(
        trained_together(0)["argus"], trained_together(1)["argus"]
    )


def test_from_scratch_means_without_pretraining():
    (scratch,) = clustered_readers.trained(small(), ["argus-from-scratch"]).networks.values()
    assert type(scratch) is type(pretrained := trained_together(0)["argus"])
    assert not clustered_readers.same_weights(scratch, pretrained)


def test_the_articles_size_builds_and_takes_a_step(monkeypatch):
    clustered_readers.configure(monkeypatch, Argus, pretraining_epochs=1, fine_tuning_epochs=1)
    clustered_readers.configure(monkeypatch, Phoenix, epochs=1)
    log = interactions(readers=2, days=2, posts=40)
    for network in clustered_readers.trained(
        log, ["argus", "phoenix"], NetworkConfig(ARTICLE)
    ).networks.values():
        assert len(network.transformer.layers) == 4
        assert network.transformer.positions.shape == (2048, 256)
        assert network.embedding.codes.weight.any(), "these start at zero"
        assert np.isfinite(outputs(network, context_for(state_after(log)))).all()


DEGENERATE = {
    "only likes": lambda: clustered_readers.with_every_event(small(), action=Action.LIKE),
    "no likes": lambda: clustered_readers.with_every_event(small(), action=Action.DISLIKE),
    "only skips": lambda: clustered_readers.with_every_event(small(), action=Action.SKIP),
    "one reader": lambda: interactions(readers=1),
    "one answer": lambda: interactions(readers=1, days=1, daily=1, posts=1),
    "no requests": lambda: clustered_readers.with_every_event(small(), request=None),
    "one moment": lambda: clustered_readers.with_every_event(small(), time=clustered_readers.START),
    "nothing recommended": lambda: clustered_readers.with_every_event(
        small(), context=Surface.SEARCH
    ),
    "identical texts": lambda: clustered_readers.with_identical_texts(
        interactions(readers=4, posts=64)
    ),
}


@pytest.mark.parametrize("kind", DEGENERATE)
def test_a_degenerate_log_trains_to_finite_scores(kind):
    log = DEGENERATE[kind]()
    for name, network in clustered_readers.trained(log).networks.items():
        assert np.isfinite(outputs(network, context_for(state_after(log)))).all(), name
