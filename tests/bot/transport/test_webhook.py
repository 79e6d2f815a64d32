import asyncio
import io
from contextlib import asynccontextmanager
from hashlib import sha256

import aiohttp
import pytest

from bot.transport.webhook import MOST_BYTES
from tests.support.bot_in_process import bot_in_process, free_port, stops_with
from tests.support.chatting import TIMEOUT_SECONDS, BotHarness, ask, read_feed, replies
from tests.support.factories.catalogues import ENCODER, topical_texts
from tests.support.outages import drop_connections, full_disk
from tests.support.telegram.fake import FakeTelegram
from tests.support.telegram.webhook import SECRET_HEADER
from winnow.app.settings import Settings
from winnow.app.wiring.receiving import webhook_of
from winnow.domain.errors import WinnowError

URL, SECRET = "https://bot.invalid/winnow", "a-secret_of_16_or_more"


class Fleet:
    def __init__(self, telegram, database, client):
        self.telegram, self.database, self.client = telegram, database, client
        self.user = telegram.user()

    def poller(self, **settings):
        return bot_in_process(self.telegram, self.database, ENCODER, **settings)

    @asynccontextmanager
    async def member(self, url=URL):
        """A bot behind the balancer."""
        port = free_port()
        async with self.poller(webhook_url=url, webhook_secret=SECRET, listen=str(port)) as started:
            self.telegram.balanced_ports.append(port)
            yield started

    async def handled(self):
        """Waits until the reader's last update can no longer be replayed."""
        await BotHarness(self.telegram, self.database, None, ENCODER.name).handled(self.user)

    async def status(self, method, path, **options):
        address = f"http://127.0.0.1:{self.telegram.balanced_ports[0]}{path}"
        async with self.client.request(method, address, **options) as response:
            return response.status


@pytest.fixture
async def fleet(database, monkeypatch, caplog):
    monkeypatch.setattr("winnow.db.lock_session.RECONNECT_SECONDS", 0.05)
    monkeypatch.setattr("bot.app.TAKEOVER_SECONDS", 0.05)
    monkeypatch.setattr("bot.transport.outbox_sender.ROUND_SECONDS", 0.05)
    async with FakeTelegram() as telegram, aiohttp.ClientSession() as client:
        yield Fleet(telegram, database, client)
    assert not telegram.violations
    assert not [one for one in caplog.get_records("call") if one.exc_info]


async def stopped(serving):
    await asyncio.wait_for(serving, TIMEOUT_SECONDS)


async def test_two_bots_share_one_conversation_and_one_outlives_the_other(fleet):
    async with fleet.member() as (services, first), fleet.member():
        harness = BotHarness(fleet.telegram, fleet.database, None, ENCODER.name, services)
        await harness.publish("News", topical_texts())
        user = await harness.reader()
        cards = await read_feed(user, 6)
        first.cancel()
        await asyncio.wait([first])
        cards += await read_feed(user, 3)
        assert len({card.text for card in cards}) == 9
        assert len(await harness.answers(user)) == 7
        assert "digest" in (await harness.digest(user)).text.lower()
    for params in fleet.telegram.calls_of("setWebhook"):
        assert {"message_reaction", "callback_query"} <= set(params["allowed_updates"])


async def test_only_a_well_formed_update_with_the_secret_is_taken(fleet):
    signed, stranger = {SECRET_HEADER: SECRET}, fleet.telegram.user()
    start = {"message_id": 1, "date": 1, "chat": stranger.as_json(), "from": stranger.account}
    forged = {"update_id": 1, "message": start | {"text": "/start"}}
    async with fleet.member():
        await ask(fleet.user, "/start")
        for headers in ({}, {SECRET_HEADER: SECRET[:-1]}, {SECRET_HEADER: "пароль"}):
            assert await fleet.status("POST", "/winnow", json=forged, headers=headers) == 401
        for body in (b"", b"\xff", b"[]", b'{"update_id": "1"}', b"[" * 100_000):
            assert await fleet.status("POST", "/winnow", data=body, headers=signed) == 400
        padded = io.BytesIO(b" " * (MOST_BYTES + 1))
        assert await fleet.status("POST", "/winnow", data=padded, headers=signed) == 413
        odd = {"update_id": 2, "novelty": {"chat": {"id": 2**70}}}
        assert await fleet.status("POST", "/winnow", json=odd, headers=signed) == 200
        assert await replies(fleet.user) == []
    assert not [one for one in fleet.telegram.calls if one[1].get("chat_id") == stranger.id]


async def test_an_update_that_cannot_be_stored_stays_with_telegram(fleet):
    async with fleet.member():
        await ask(fleet.user, "/start")
        fleet.telegram.webhook.last_error = None
        async with full_disk(fleet.database, "inbox"):
            await fleet.user.send("/privacy")
            await fleet.telegram.until(lambda: "503" in str(fleet.telegram.webhook.last_error))
            assert fleet.telegram.unconfirmed
        assert len(await replies(fleet.user)) == 1
        await fleet.handled()
        await drop_connections(fleet.database)
        assert await ask(fleet.user, "/privacy")


async def test_metrics_on_a_webhooks_port_need_the_hash_of_the_secret(fleet):
    async with fleet.member():
        await ask(fleet.user, "/start")
        assert await fleet.status("GET", "/health") == 200
        for token, status in [("", 401), (SECRET, 401), (sha256(SECRET.encode()).hexdigest(), 200)]:
            headers = {"Authorization": f"Bearer {token}"}
            assert await fleet.status("GET", "/metrics", headers=headers) == status


@pytest.mark.parametrize(
    ("first", "second"), [("poller", "poller"), ("poller", "member"), ("member", "poller")]
)
async def test_a_polling_bot_runs_alone_also_after_postgres_restarts(fleet, first, second):
    async with getattr(fleet, first)():
        await ask(fleet.user, "/start")
        await fleet.handled()
        await drop_connections(fleet.database)
        await replies(fleet.user)
        async with getattr(fleet, second)() as (_, serving):
            with stops_with("Another Winnow is already running"):
                await stopped(serving)
        assert await ask(fleet.user, "/privacy")


async def test_unsetting_the_webhook_goes_back_to_polling_with_nothing_lost(fleet):
    async with fleet.member():
        await ask(fleet.user, "/start")
    await fleet.user.send("/privacy")
    async with fleet.poller():
        assert len(await replies(fleet.user)) == 1
    assert fleet.telegram.webhook_url is None


async def test_another_programs_webhook_is_left_alone(fleet):
    fleet.telegram.webhook_url = "https://other.invalid/"
    async with fleet.poller() as (_, serving):
        with stops_with("deleteWebhook"):
            await stopped(serving)
    assert fleet.telegram.webhook_url


async def test_an_address_that_telegram_refuses_stops_the_bot(fleet):
    async with fleet.member("http://bot.invalid/") as (_, serving):
        with stops_with("WINNOW_WEBHOOK_URL: .*HTTPS"):
            await stopped(serving)


async def test_a_webhook_is_set_through_errors_and_again_once_deleted(fleet, monkeypatch):
    monkeypatch.setattr("bot.transport.webhook.CHECK_SECONDS", 0.05)
    fleet.telegram.fail("setWebhook", 502)
    async with fleet.member() as (_, serving):
        await ask(fleet.user, "/start")
        fleet.telegram.webhook_url = None
        await replies(fleet.user)
        fleet.telegram.fail("getWebhookInfo", 401)
        with stops_with("@BotFather"):
            await stopped(serving)


@pytest.mark.parametrize("secret", [None, "short", "with spaces in the middle", "x" * 257])
def test_a_webhook_needs_a_secret_that_telegram_accepts(secret):
    with pytest.raises(WinnowError, match="WINNOW_WEBHOOK_SECRET"):
        webhook_of(Settings(webhook_url=URL, webhook_secret=secret))
