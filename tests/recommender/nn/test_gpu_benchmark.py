"""The benchmark that is meant for a GPU, on whatever device there is."""

import subprocess
import sys

import pytest
import torch

from benchmarks.speed import argus
from recommender.core.devices import best_device
from recommender.nn.config import TransformerConfig
from tests.support.paths import ROOT

TINY = TransformerConfig(layers=2, width=64, hidden=64, history=40, negatives=0, batch=0)
ONLY_TORCH_AND_NUMPY = """
import sys, numpy, torch
before = set(sys.modules)
import benchmarks.speed.argus
new = {name.partition(".")[0] for name in set(sys.modules) - before}
print(*sorted(new - sys.stdlib_module_names - {"numpy", "torch"}))
"""


@pytest.fixture
def model():
    with torch.random.fork_rng(), torch.inference_mode():
        torch.manual_seed(0)
        yield argus.Model(TINY)


def test_the_device_agrees_with_a_plain_pass_on_the_cpu(model):
    error, shared = argus.agreement(model, best_device(), candidates=50)
    assert error < (0.1 if torch.cuda.is_available() else 1e-3)
    assert shared >= 0.9


def test_the_check_notices_a_device_that_is_wrong(model, monkeypatch):
    monkeypatch.setattr(model, "served_on", lambda device: argus.Model(TINY).to(device))
    assert argus.agreement(model, best_device(), candidates=50)[0] > 1


def test_a_batch_and_a_tap_run(model):
    assert argus.batch_seconds(model, best_device(), batch=3, candidates=20, rounds=1) > 0
    assert argus.after_a_tap(model, candidates=50)[-1] == 1


def test_it_needs_only_torch_and_numpy():
    command = [sys.executable, "-c", ONLY_TORCH_AND_NUMPY]
    imported = subprocess.check_output(command, cwd=ROOT, text=True)
    assert imported.split() == ["benchmarks", "recommender", "winnow"]
