"""What the networks hand to the sampled softmax. At a high temperature, only corrections remain."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from recommender.nn import phoenix
from recommender.nn.argus import objectives
from recommender.nn.layers.sampled_softmax import sampled_softmax
from recommender.nn.windows import windows_of
from tests.support.factories import clustered_readers
from tests.support.factories.logs import DAY, START
from winnow.domain.events import Action, Event

SIZE = replace(clustered_readers.TINY.size, negatives=200)


@pytest.fixture
def data():
    """Of four posts, the first reader answers three, and the second likes the first."""
    answers = [
        (1, Action.LIKE, 1),
        (1, Action.LIKE, 2),
        (1, Action.DISLIKE, 3),
        (2, Action.LIKE, 1),
    ]
    events = [Event(reader, START + n * DAY, *rest) for n, (reader, *rest) in enumerate(answers)]
    data = clustered_readers.training_data(
        replace(clustered_readers.interactions(days=0, posts=4), events=events)
    )
    with data.seeded("negatives"):
        yield data


def watch(module, monkeypatch):
    calls = []

    def watched(*arguments):
        calls.append([one.detach().numpy() for one in arguments])
        return sampled_softmax(*arguments)

    monkeypatch.setattr(module, "sampled_softmax", watched)
    return calls


def test_argus_corrects_only_its_negatives_and_masks_those_equal_to_the_positive(data, monkeypatch):
    calls, model = watch(objectives, monkeypatch), objectives.Pretraining(data, SIZE)
    torch.nn.init.constant_(model.log_temperature, 20)
    list(model.losses(list(windows_of(data.sequences[0], np.ones(3, bool), SIZE.history, 0))))
    ((positives, negatives, excluded),) = calls
    assert positives == pytest.approx([0, 0, 0], abs=0.011)
    # Half the share of answers, and half of one in four.
    probabilities = np.array([3 / 8, 1 / 4, 1 / 4, 1 / 8])
    rows = np.where(excluded.any(axis=0), excluded.argmax(axis=0), 3)
    assert negatives[0] == pytest.approx(-np.log(probabilities[rows]), abs=0.011)
    assert set(rows) == {0, 1, 2, 3}


def test_phoenix_corrects_the_positive_too_and_counts_a_dislike_but_no_own_like(data, monkeypatch):
    clustered_readers.configure(monkeypatch, phoenix.Phoenix, epochs=1)
    calls, model = watch(phoenix, monkeypatch), phoenix.Phoenix(data.featurizer, SIZE)
    torch.nn.init.constant_(model.log_temperature, 20)
    model.fit(data)
    ((positives, negatives, excluded),) = calls
    corrections = -model.config.log_q_weight * np.log(np.array([2 / 3, 1 / 3, 0]) + 1 / 4)
    assert positives == pytest.approx(corrections[[0, 0, 1]], abs=1e-5)
    # The shorter history comes first, and each line ends with the reader's own answers.
    assert (~excluded[:, -3:]).tolist() == [[False] * 3, *[[False, False, True]] * 2]
    counted = [line[~out] for line, out in zip(negatives, excluded, strict=True)]
    assert (counted[0].min(), counted[1].min()) == pytest.approx(corrections[1:], abs=1e-5)
