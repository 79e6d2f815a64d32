import pytest
import torch

from recommender.core import devices
from winnow.domain.errors import WinnowError


@pytest.fixture
def old_card(monkeypatch):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nA long hint.")

    monkeypatch.setattr(devices, "_device", None)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", no_kernel)


def test_a_card_that_torch_cannot_run_on_gives_way_to_the_cpu_and_says_so_once(old_card, caplog):
    assert devices.best_device() == devices.best_device() == torch.device("cpu")
    (record,) = caplog.records
    assert "no kernel image is available)" in record.message


def test_a_card_that_was_asked_for_is_not_replaced_in_silence(old_card):
    with pytest.raises(WinnowError, match=r"WINNOW_DEVICE is cuda, but .* cannot run on this GPU"):
        devices.use_device("cuda")


def test_choosing_the_cpu_leaves_the_card_alone(old_card, caplog):
    assert devices.use_device("cpu") == devices.best_device() == torch.device("cpu")
    assert not caplog.records
