import re
import socket
from contextlib import suppress

import pytest
import torch
from prometheus_client import CollectorRegistry
from starlette.applications import Starlette

from recommender.serving.rpc.server import ranking_route
from tests.support.factories import logs
from tests.support.proxy_server import PASSWORD, Proxy
from tests.support.telegram.fake import FakeTelegram
from tests.support.topic_encoder import TopicEncoder
from tests.support.web_server import WebServer
from winnow.app.commands import doctor
from winnow.app.listen_address import Address
from winnow.app.settings import Settings
from winnow.app.wiring.http import serving
from winnow.app.wiring.ranking import load_encoder
from winnow.db.change_feed import database_identity
from winnow.db.operations import webhooks
from winnow.domain.errors import WinnowError


@pytest.fixture
async def telegram():
    async with FakeTelegram() as telegram:
        yield telegram
    assert not telegram.violations


@pytest.fixture
def failures(telegram, database, tmp_path, monkeypatch, capsys):
    """Runs the doctor on a healthy machine with these changes. Returns what failed, by check."""
    monkeypatch.setattr(doctor, "load_encoder", lambda *_: TopicEncoder())
    monkeypatch.setattr(doctor, "PUBLIC_NAME", "localhost")
    monkeypatch.setattr(doctor, "NVIDIA_DRIVER", tmp_path / "nvidiactl")
    monkeypatch.setattr(doctor, "LEAST_FREE_BYTES", 0)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    healthy = {
        "bot_token": telegram.token,
        "telegram_api_url": telegram.url,
        "database_url": database.url,
        "allowed_private_hosts": "localhost",
    }

    async def run(**changes):
        has_failed = True
        with suppress(WinnowError):
            await doctor.doctor(Settings(**healthy | changes))
            has_failed = False
        run.printed, errors = capsys.readouterr()
        for secret in (telegram.token.partition(":")[2], PASSWORD):
            assert secret not in run.printed + errors
        verdicts = re.findall("^(?:ok|FAIL) ", run.printed, re.MULTILINE)
        assert len(verdicts) == (6 if "worker_url" in changes else 7)
        failed = dict(re.findall(r"^FAIL  (\w+): (.*(?:\n(?: .*)?$)*)", run.printed, re.MULTILINE))
        assert has_failed == bool(failed)
        return failed

    return run


async def test_a_healthy_machine_passes_and_no_update_is_taken(failures, telegram):
    assert await failures() == {}
    assert f"@{telegram.username}" in failures.printed
    assert re.search(r"external PostgreSQL 18 with pgvector 0\.8\.\d+, 0 posts", failures.printed)
    assert [method for method, _ in telegram.calls] == ["getMe", "getWebhookInfo"]


@pytest.mark.parametrize(
    ("token", "fix"),
    [(None, "/newbot"), (PASSWORD, "should look like"), (f"1:{PASSWORD}", "Copy it again")],
)
async def test_a_missing_malformed_or_revoked_token(failures, token, fix):
    failed = await failures(bot_token=token)
    assert failed.keys() == {"token", "webhook"}
    assert fix in failed["token"]


async def test_a_telegram_that_hangs_or_is_not_telegram(failures, telegram, monkeypatch):
    monkeypatch.setattr(doctor, "TELEGRAM_SECONDS", 0.1)
    async with WebServer() as web:
        web.hang(f"/bot{telegram.token}/getMe")
        assert "WINNOW_PROXY" in (await failures(telegram_api_url=web.url("")))["token"]
        web.serve(f"/bot{telegram.token}/getMe", f"<html>/bot{telegram.token}/getMe is blocked")
        assert "WINNOW_PROXY" in (await failures(telegram_api_url=web.url("")))["token"]


async def test_a_webhook_is_named_but_its_address_is_not_shown(failures, telegram):
    telegram.webhook_url = f"https://other.test/{PASSWORD}"
    ((check, said),) = (await failures()).items()
    assert check == "webhook"
    assert "deleteWebhook" in said
    assert telegram.webhook_url


async def test_our_own_webhook_is_fine_and_its_last_failure_is_told(failures, telegram):
    own = {"webhook_url": "https://bot.test/hook", "webhook_secret": PASSWORD * 3}
    assert await failures(**own) == {}
    assert "will set it" in failures.printed
    telegram.webhook_url, telegram.webhook.last_error = own["webhook_url"], "Connection refused"
    assert await failures(**own) == {}
    assert "A delivery last failed: Connection refused" in failures.printed
    assert "WEBHOOK_SECRET" in (await failures(**own | {"webhook_secret": None}))["webhook"]


async def test_a_webhook_that_we_set_earlier_is_no_fault(failures, telegram, database):
    telegram.webhook_url = "https://bot.test/hook"
    async with database.transaction() as tx:
        await webhooks.remember(tx, telegram.webhook_url)
    assert await failures() == {}
    assert "will delete" in failures.printed


async def test_a_database_that_is_not_there_or_is_misspelled(failures, tmp_path):
    for url in (f"postgresql://ann:{PASSWORD}@/db?host={tmp_path}", f"mysql://ann:{PASSWORD}@/db"):
        assert "WINNOW_DATABASE_URL" in (await failures(database_url=url))["database"]
    (tmp_path / "file").touch()
    failed = await failures(database_url=None, data_dir=tmp_path / "file")
    assert "WINNOW_DATA_DIR" in failed["database"]


async def test_a_bad_encoder_an_idle_gpu_and_a_full_disk_are_all_told(
    failures, monkeypatch, tmp_path
):
    monkeypatch.setattr(doctor, "load_encoder", load_encoder)
    monkeypatch.setattr(doctor, "LEAST_FREE_BYTES", 2**70)
    doctor.NVIDIA_DRIVER.touch()
    failed = await failures(encoder=str(tmp_path))
    fixes = {"encoder": "WINNOW_ENCODER", "device": "CUDA build", "disk": "WINNOW_KEEP_DAYS"}
    assert failed.keys() == fixes.keys()
    assert all(fix in failed[check] for check, fix in fixes.items())


async def test_a_worker_is_checked_in_place_of_the_encoder_and_the_device(failures, database):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = Address(*free.getsockname())
    remote = {"worker_url": f"http://{address}", "worker_secret": PASSWORD * 3}
    async with database.transaction() as tx:
        identity = await database_identity(tx)
    async with logs.started(database) as recommender:
        route = ranking_route(recommender, remote["worker_secret"], identity, CollectorRegistry())
        async with serving(Starlette(routes=[route]), address):
            assert await failures(**remote) == {}
            assert f"worker: {logs.ENCODER.name} on " in failures.printed
            failed = await failures(**remote | {"worker_secret": PASSWORD * 4})
            assert "WINNOW_WORKER_SECRET" in failed["worker"]
    assert "cannot be reached" in (await failures(**remote))["worker"]


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_telegram_is_reached_through_the_proxy_and_never_around_it(
    failures, telegram, scheme
):
    async def is_blamed(url):
        return "The proxy failed" in (await failures(telegram_proxy=url))["token"]

    async with Proxy(telegram.url, scheme) as proxy:
        assert await failures(telegram_proxy=proxy.url) == {}
        assert await is_blamed(proxy.url.replace(PASSWORD, f"{PASSWORD}3"))
        proxy.is_up = False
        assert await is_blamed(proxy.url)
    assert await is_blamed(proxy.url)
    assert proxy.tunnels == len(telegram.calls) == 2


@pytest.mark.parametrize(
    "url", [f"ann:{PASSWORD}@127.0.0.1:1", f"ftp://{PASSWORD}:1", f"socks5://ann:{PASSWORD}"]
)
async def test_a_malformed_proxy_is_explained(failures, url):
    assert "should look like socks5://" in (await failures(telegram_proxy=url))["token"]


async def test_a_tunnel_with_fake_addresses_is_named_with_its_fix(failures, dns, monkeypatch):
    monkeypatch.setattr(doctor, "PUBLIC_NAME", "news.test")
    assert "DNS gives no public address" in (await failures())["network"]
    dns["news.test"] = ["198.18.0.7"]
    assert "fake-IP" in (await failures())["network"]
    assert await failures(proxy="socks5://127.0.0.1:1") == {}


async def test_an_idle_gpu_is_no_fault_once_the_cpu_is_chosen(failures):
    doctor.NVIDIA_DRIVER.touch()
    assert await failures(device="cpu") == {}
    assert "WINNOW_DEVICE is cuda:1, but" in (await failures(device="cuda:1"))["device"]
