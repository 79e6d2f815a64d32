import os

import pytest

from winnow.app.data_folder import keep_private


@pytest.fixture
def folder(tmp_path):
    mask = os.umask(0)
    (tmp_path / "data" / "postgres").mkdir(parents=True)
    yield tmp_path / "data"
    os.umask(mask)


def mode(path):
    return path.stat().st_mode & 0o777


def test_an_open_data_folder_is_closed(folder):
    keep_private(folder)
    assert mode(folder) == 0o700


@pytest.mark.parametrize("mistake", ["home", "like /tmp", "holds other things"])
def test_a_folder_with_other_uses_stays_open_but_what_goes_into_it_is_closed(
    folder, mistake, monkeypatch
):
    match mistake:
        case "home":
            monkeypatch.setenv("HOME", str(folder))
        case "like /tmp":
            folder.chmod(0o1777)
        case _:
            (folder / "index.html").touch()
    keep_private(folder)
    (folder / "embeddings").mkdir()
    assert (mode(folder), mode(folder / "embeddings")) == (0o777, 0o700)
