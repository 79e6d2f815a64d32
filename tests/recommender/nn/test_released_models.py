"""Models that a release stored must load, and score as they did then.

That release trained the files in `released/` on `LOG`, and wrote their scores to `scores.json`.
Never write them anew to mend this test: operators' databases hold models in the same format.
"""

import io
import json
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
import safetensors.numpy

from recommender.nn.network_set import NetworkSet
from recommender.ranking.features import LiveFeatures
from recommender.ranking.gbdt import GbdtRanker
from tests.support.factories import clustered_readers

RELEASED = Path(__file__).with_name("released")
SCORES = json.loads((RELEASED / "scores.json").read_text())
LOG = clustered_readers.interactions(readers=16, days=4, daily=6, posts=32)
ROWS = np.arange(6)


@pytest.fixture(autouse=True)
def beside_the_encoder(monkeypatch):
    """`tuned.zip` names its sentence-transformer by a relative path."""
    monkeypatch.chdir(RELEASED)


def context_with(archive):
    networks = NetworkSet.from_bytes((RELEASED / archive).read_bytes()).networks
    context = clustered_readers.context_for(clustered_readers.state_after(LOG))
    return replace(context, user_models=replace(context.user_models, networks=networks))


def assert_released_scores(found, archive):
    assert found.keys() == SCORES[archive].keys()
    for name, expected in SCORES[archive].items():
        np.testing.assert_allclose(found[name], expected, atol=1e-4, rtol=1e-4, err_msg=name)


@pytest.mark.parametrize("archive", ["networks.zip", "tuned.zip"])
def test_released_networks_give_the_released_scores(archive):
    context = context_with(archive)
    found = LiveFeatures(context, ROWS).complete(context.user_models.networks)
    assert_released_scores(found, archive)


def test_a_released_ranker_finds_its_features_and_gives_the_released_scores():
    ranker = GbdtRanker.from_bytes((RELEASED / "ranker.zip").read_bytes())
    features = LiveFeatures(context_with("networks.zip"), ROWS)
    found = {"final": ranker.final(features), "light": ranker.light(features)}
    assert_released_scores(found, "ranker.zip")


def contents(artefact):
    with ZipFile(io.BytesIO(artefact)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    config = json.loads(parts.pop("recipe.json"))
    return config, {name: safetensors.numpy.load(part) for name, part in parts.items()}


@pytest.mark.parametrize("archive", ["networks.zip", "tuned.zip"])
def test_networks_are_still_stored_in_the_released_format(archive):
    released = (RELEASED / archive).read_bytes()
    stored_again = NetworkSet.from_bytes(released).to_bytes()
    np.testing.assert_equal(contents(stored_again), contents(released))
