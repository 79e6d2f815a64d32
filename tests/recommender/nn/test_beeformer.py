import numpy as np
import pytest
import torch

from recommender.core import devices
from recommender.nn.beeformer import BeeFormerHead, checkpointed_losses
from recommender.nn.config import NetworkConfig
from recommender.nn.elsa import elsa_loss, sample_columns
from recommender.nn.network_set import NetworkSet
from recommender.nn.tuned_encoder import TunedEncoder
from tests.support.factories import clustered_readers

CHUNK = 16
EVERY_POST = np.arange(120)


@pytest.fixture
def data():
    return clustered_readers.training_data(clustered_readers.interactions())


def gradient(network, losses):
    network.train().zero_grad()
    with torch.random.fork_rng():
        torch.manual_seed(0)
        for loss in losses():
            loss.backward()
    return torch.cat([one.grad.flatten() for one in network.parameters() if one.grad is not None])


def checkpointing_error(network, data):
    """Relative to the plain gradient, which keeps the activations of all chunks at once."""
    columns, likes = sample_columns(data.likes[:3], EVERY_POST, 70, data)

    def encode(rows):
        return network.encode(data, rows)

    def plain():
        chunks = np.split(columns, range(CHUNK, len(columns), CHUNK))
        yield elsa_loss(likes, torch.cat(list(map(encode, chunks))), rectified=True)

    expected = gradient(network, plain)
    assert not torch.equal(encode(columns), encode(columns)), "there is no randomness to replay"
    found = gradient(network, lambda: checkpointed_losses(encode, columns, likes, CHUNK))
    return ((found - expected).norm() / expected.norm()).item()


def test_checkpointing_gives_the_plain_gradient_of_the_noisy_head(data):
    with data.seeded("head"):
        assert checkpointing_error(BeeFormerHead(data.featurizer), data) < 1e-5


@pytest.mark.parametrize("bfloat16", [False, True])
def test_and_of_a_sentence_transformer_with_dropout(data, tiny_transformer, monkeypatch, bfloat16):
    monkeypatch.setattr(devices, "has_bfloat16", lambda device: bfloat16)
    assert checkpointing_error(TunedEncoder(data.featurizer, tiny_transformer), data) < 1e-5


@pytest.mark.parametrize(
    ("catalogue", "count", "columns"),
    [(20, 10, 10), (20, 2, 5), (6, 10, 6), (4, 10, 4)],
    ids=["filled up", "a target and no cap", "few to draw from", "the batch touches every post"],
)
def test_the_columns_are_the_batchs_posts_and_some_others(data, catalogue, count, columns):
    baskets = [np.array([3, 0]), np.array([1, 2, 3])]
    found, likes = sample_columns(baskets, np.arange(catalogue), count, data)
    assert len(found) == len(set(found)) == columns
    assert [set(found[line > 0]) for line in likes.numpy()] == [{0, 3}, {1, 2, 3}]


def test_it_learns_when_every_batch_touches_the_whole_catalogue():
    log = clustered_readers.interactions(readers=8, days=1, posts=8)
    data = clustered_readers.training_data(log)
    assert data.like_counts.all()
    head = BeeFormerHead(data.featurizer)
    before = head.out.weight.clone()
    with data.seeded("head"):
        head.fit(data)
    assert head.out.weight.isfinite().all()
    assert not torch.equal(head.out.weight, before)


def loss_of(vectors, data):
    columns, likes = sample_columns(data.likes, EVERY_POST, len(EVERY_POST), data)
    return elsa_loss(likes, vectors[columns], rectified=True).item()


def test_the_head_explains_likes_better_than_the_frozen_vectors(monkeypatch):
    clustered_readers.configure(monkeypatch, BeeFormerHead, batch_size=16, epochs=20)
    data = clustered_readers.training_data(log := clustered_readers.interactions(topical=False))
    (head,) = clustered_readers.trained(log, ["beeformer"]).networks.values()
    learned = head.post_vectors(data.catalogue, EVERY_POST)
    assert loss_of(learned, data) < loss_of(data.posts.text, data) - 0.02


def test_full_tuning_lowers_the_loss_and_survives_storage(data, tiny_transformer, monkeypatch):
    clustered_readers.configure(monkeypatch, TunedEncoder, learning_rate=3e-3, batch_size=16)
    tuned = clustered_readers.trained(
        clustered_readers.interactions(),
        ["beeformer"],
        NetworkConfig(tuned_encoder=tiny_transformer),
    )
    frozen, learned, loaded = (
        network.post_vectors(data.catalogue, EVERY_POST)
        for network in (
            TunedEncoder(data.featurizer, tiny_transformer),
            tuned.tuned_encoder,
            NetworkSet.from_bytes(tuned.to_bytes()).tuned_encoder,
        )
    )
    assert loss_of(learned, data) < loss_of(frozen, data) - 0.02
    assert torch.equal(loaded, learned)
