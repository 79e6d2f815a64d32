"""`winnow worker` as an operator starts it."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from tests.support.bot_process import running_bot, winnow
from tests.support.chatting import BotHarness, ask, is_card, tap
from tests.support.factories.catalogues import TOPICS
from tests.support.processes import SECRET, running_worker
from tests.support.replicas import topical_catalogue
from tests.support.telegram.fake import FakeTelegram
from tests.support.tiny_transformer import save_tiny_transformer
from winnow.app.commands import worker
from winnow.app.settings import Settings


async def test_a_bot_outlives_its_worker_and_never_loads_torch(database, tmp_path, monkeypatch):
    encoder = save_tiny_transformer(tmp_path, [word for topic in TOPICS for word in topic], 32)
    shared = {"database_url": database.url, "encoder": encoder}
    await topical_catalogue(database)
    async with FakeTelegram() as telegram, running_worker(**shared) as (process, aim):
        harness = BotHarness(telegram, database, telegram.user(), encoder)
        monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")  # Each import is then in the log.
        async with running_bot(
            telegram, access="open", admin_ids=harness.admin.id, **shared, **aim
        ) as bot:
            await ask(harness.admin, "/start")
            await harness.embedded()
            user = await harness.reader("orbit")
            assert is_card(card := await ask(user, "/feed"))
            async with httpx.AsyncClient(base_url=aim["worker_url"], trust_env=False) as web:
                assert (await web.get("health")).is_success
                metrics = (await web.get("metrics")).text
            assert 'winnow_worker_seconds_count{method="next"} 1' in metrics

            assert await process.stop() == 0
            assert is_card((await tap(user, card, "👍"))[0])
            assert "worker does not answer" in (await harness.admin.next_message()).text
    imported = {line.rpartition("|")[2].strip() for line in bot.log.splitlines()}
    assert "recommender.pipeline.policy" in imported
    assert not imported & {"torch", "transformers", "catboost", "ray"}
    assert SECRET not in process.log + bot.log + metrics


def test_the_worker_listens_on_loopback_unless_told_otherwise():
    assert Settings().worker_listen.host == "127.0.0.1"
    assert Settings(worker_listen="9000").worker_listen.host == "127.0.0.1"


@pytest.mark.parametrize("chosen", [{}, {"worker_secret": "short"}], ids=["none", "short"])
async def test_the_worker_does_not_start_without_a_secret(chosen):
    async with winnow("worker", **chosen) as process:
        assert await process.ended() != 0
    assert "WINNOW_WORKER_SECRET" in process.log


@pytest.mark.parametrize("address", ["", "local"])
async def test_ray_is_kept_from_outside_addresses_before_it_is_imported(monkeypatch, address):
    """Ray itself is not started here: `benchmarks/replicas.py` does that."""
    seen = {}

    class Module(SimpleNamespace):
        @property
        def serve_replicas(self):
            home = Path(os.environ["HOME"])
            config = (home / "ray_bootstrap_config.yaml").read_text()
            seen.update(os.environ, config=config, mode=home.stat().st_mode & 0o777)
            return self.serve

        async def serve(self, settings, count, home):
            seen["home"] = home

    monkeypatch.setattr(os, "environ", {**os.environ, "RAY_ADDRESS": address})
    monkeypatch.setattr(worker, "find_spec", lambda _: True)
    monkeypatch.setitem(sys.modules, "winnow.app.wiring.ray_serve", Module())
    await worker.replicas(Settings(), 2)

    assert seen["RAY_USAGE_STATS_ENABLED"] == seen["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] == "0"
    assert (seen["RAY_AUTH_MODE"], seen["RAY_ENABLE_AUTO_CONNECT"]) == ("token", "0")
    assert (seen["config"], seen["mode"]) == ("provider: {type: local}\n", 0o700)
    assert seen["HOME"] == str(seen["home"])
    assert not seen["home"].exists()
