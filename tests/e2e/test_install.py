"""What an operator installs, and the processors that it has to run on."""

import asyncio
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig

import pytest

from deploy import install
from tests.support.bot_process import running_bot, winnow
from tests.support.chatting import ask, is_card, listed
from tests.support.paths import ROOT
from tests.support.proxy_server import Proxy
from tests.support.telegram.fake import FakeTelegram
from tests.support.web_server import WebServer, rss
from winnow.db.pgserver.programs import programs_folder

ARCHIVE = "Astronomers photograph a distant galaxy"


def test_the_wheel_gives_a_card_outside_the_checkout(tmp_path):
    def run(*command, **options):
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / "venv/bin/python"]
    run(*pip, "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl"))
    # Our dependencies, but not our link to the checkout: Python does not follow .pth files twice.
    (site,) = tmp_path.glob("venv/lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    environment = os.environ | {"WINNOW_DATA_DIR": str(tmp_path / "data"), "PYTHONPATH": ""}
    demo = [tmp_path / "venv/bin/winnow", "demo", "--language=en"]
    assert "🎯 space" in run(*demo, input="space\n/feed\n", cwd=tmp_path, env=environment)


@pytest.fixture(params=["Haswell", "Westmere"])
def old_processor(request, tmp_path, monkeypatch):
    """Puts on the PATH a Postgres that runs as on a processor without AVX-512, or any AVX."""
    qemu = shutil.which("qemu-x86_64")
    if not (qemu and platform.machine() == "x86_64"):
        pytest.skip("qemu-user is not installed")
    if int(re.search(r"\d+", subprocess.getoutput(f"{qemu} -version").split()[2])[0]) < 10:
        pytest.skip("under an older qemu, Postgres crashes in its signal handlers")
    real, folder = programs_folder(), tmp_path / "bin"
    folder.mkdir()
    for name in os.listdir(real):  # noqa: PTH208
        (folder / name).write_text(f'#!/bin/sh\nexec "{real / name}" "$@"')
    emulated = f'{qemu} -cpu {request.param} "{real}/postgres"'
    (folder / "postgres").write_text(f'#!/bin/sh\nexec {emulated} "$@"')
    (folder / "pg_ctl").write_text(f'#!/bin/sh\nexec "{real}/pg_ctl" -p "{folder}/postgres" "$@"')
    for path in folder.iterdir():
        path.chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")


async def test_the_archive_is_searched_by_meaning_on_an_old_processor(old_processor, tmp_path):
    dishes = ["Soup", "Bread", "Pasta", "Salad", "Cheese", "Pancakes"]
    items = [{"title": f"{dish} for dinner", "guid": dish} for dish in dishes]
    items.append({"title": ARCHIVE, "guid": "old", "pubDate": "Mon, 01 Jan 2024 00:00:00 GMT"})
    async with FakeTelegram() as telegram:
        user, data = telegram.user(), tmp_path / "data"
        (tmp_path / "feed.xml").write_bytes(rss("News", items))
        async with winnow("import", tmp_path / "feed.xml", data_dir=data) as importing:
            assert await importing.ended() == 0
        async with running_bot(telegram, data_dir=data, admin_ids=user.id, live_posts=5):
            server = (data / "postgres/cluster/postmaster.pid").read_text().split()[0]
            assert "qemu" in await asyncio.to_thread(os.readlink, f"/proc/{server}/exe")
            await ask(user, "/start")
            assert is_card(await ask(user, "/feed"))
            assert listed(await ask(user, "/search telescope and stars"))[0] == ARCHIVE


async def test_the_bot_waits_for_a_telegram_that_only_the_proxy_reaches(database, tmp_path):
    async with FakeTelegram() as telegram, Proxy(telegram.url, alias="telegram.test") as proxy:
        proxy.is_up = False
        api = telegram.url.replace("127.0.0.1", "telegram.test")
        aim = {"bot_token": telegram.token, "telegram_api_url": api, "database_url": database.url}
        async with winnow("run", **aim, proxy=proxy.url) as process:
            await process.logged("(?s)Cannot reach Telegram.*keeps trying")
            proxy.is_up = True
            await process.logged("is running")


async def test_the_model_hub_is_asked_through_a_socks_proxy(tmp_path, monkeypatch):
    (tmp_path / "feed.xml").write_bytes(rss("News", [{"title": "One"}]))
    async with WebServer() as hub, Proxy(hub.url(), alias="hub.test") as proxy:
        monkeypatch.setenv("HF_ENDPOINT", hub.url("", "hub.test"))
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        chosen = {"data_dir": tmp_path / "data", "encoder": "no/model", "proxy": proxy.url}
        programs_folder()  # The test's proxy does not lead to conda-forge.
        async with winnow("import", tmp_path / "feed.xml", **chosen) as process:
            await process.logged("Cannot load the encoder no/model")
    assert any("no/model" in request.path for request in hub.requests)


@pytest.fixture
def pip_calls(tmp_path, monkeypatch):
    """Returns what pip is asked on a machine with these cards."""

    def install_with(cards, index_status=0):
        calls = []
        monkeypatch.setenv("PATH", str(tmp_path))
        if cards:
            (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{cards}'")
            (tmp_path / "nvidia-smi").chmod(0o700)

        def pip(arguments):
            calls.append(" ".join(arguments))
            return index_status if install.CPU_INDEX in calls[-1] else 0

        monkeypatch.setattr(install, "_pip", pip)
        assert install.install("auto", ["."]) == 0
        return calls

    return install_with


@pytest.mark.parametrize("cards", ["", "6.1, 580.65.06", "8.6, 535.1", "[N/A], [N/A]"])
@pytest.mark.parametrize("index_status", [0, 1])
def test_without_a_usable_gpu_the_cpu_build_is_tried_first(pip_calls, cards, index_status):
    first, second = pip_calls(cards, index_status)
    assert (install.CPU_INDEX in first, second) == (True, ".")


def test_a_usable_gpu_gets_the_default_build(pip_calls):
    assert pip_calls("6.1, 580.65.06\n9.0, 580.65.06") == ["."]


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("sys.version_info", (3, 10, 0), "Python 3.11 to 3.14"),
        ("sys.version_info", (3, 15, 0), "Python 3.11 to 3.14"),
        ("platform.system", lambda: "Darwin", "this is Darwin"),
        ("platform.machine", lambda: "armv7l", "Linux on armv7l"),
        ("platform.libc_ver", lambda: ("", ""), "glibc 2.28"),
    ],
)
def test_an_unsupported_machine_gets_one_line(monkeypatch, name, value, said):
    with monkeypatch.context() as patch:
        patch.setattr(name, value)
        line = install.unsupported()
    assert said in line
    assert "\n" not in line
