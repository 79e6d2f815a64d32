"""A whole conversation while Telegram or Postgres fails."""

import asyncio

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families
from tenacity import wait_exponential

from tests.support.bot_in_process import bot_in_process, free_port
from tests.support.chatting import (
    TIMEOUT_SECONDS,
    BotHarness,
    ask,
    eventually,
    is_card,
    listed,
    opml,
    replies,
)
from tests.support.factories.catalogues import ENCODER, topical_texts
from tests.support.outages import drop_connections, full_disk
from tests.support.telegram.fake import FakeTelegram
from winnow.domain.events import Action

FAULTS = [
    {"code": 429},
    {"code": 500},
    {"code": 409},
    {"code": 502, "garbage": b"<html>Bad Gateway</html>"},
    {"code": 200, "garbage": b"\xff\xfe\x00"},
    {"code": 200, "garbage": b'{"ok": true}'},
    {"code": 200, "garbage": b'{"ok": true, "result": [{}]}'},
    {"code": 503, "garbage": b'{"ok": false}'},
]


@pytest.fixture
async def harness(database, monkeypatch, caplog):
    monkeypatch.setattr("bot.transport.retry.BACKOFF", wait_exponential(0.01, 0.05, 1.1))
    monkeypatch.setattr("bot.transport.update_processor.RETRY_SECONDS", (0, 0))
    monkeypatch.setattr("bot.transport.errors.REFUSAL_SECONDS", 0)
    monkeypatch.setattr("winnow.db.lock_session.RECONNECT_SECONDS", 0.05)
    async with FakeTelegram() as telegram:
        admin, port = telegram.user(), free_port()
        async with bot_in_process(telegram, database, ENCODER, listen=str(port)) as (services, _):
            harness = BotHarness(telegram, database, admin, ENCODER.name, services)
            harness.port = port
            await harness.publish("News", topical_texts())
            yield harness
    assert not [one for one in caplog.get_records("call") if one.exc_info]


async def get(harness, path):
    async with aiohttp.request("GET", f"http://127.0.0.1:{harness.port}{path}") as response:
        return response.status, (await response.text()).strip()


async def health_becomes(harness, *expected):
    async def has_become():
        return await get(harness, "/health") == expected

    await eventually(has_become)


async def next_card(user):
    card = await user.next_message(TIMEOUT_SECONDS)
    assert is_card(card)
    return card


async def test_each_fault_of_each_call_costs_no_rating_and_doubles_none(harness):
    user = await harness.reader()
    card, faults = await ask(user, "/feed"), [*FAULTS, {"code": 429, "retry_after": 1}]
    for fault in faults:
        for method in ("getUpdates", "answerCallbackQuery", "editMessageReplyMarkup"):
            harness.telegram.fail(method, **fault)
        harness.telegram.fail("sendMessage", **fault)
        harness.telegram.violations.clear()
        await user.press(card, "👎")
        card = await next_card(user)
        assert await replies(user) == []
    assert await harness.answers(user) == [Action.DISLIKE] * len(faults)


async def test_a_card_that_telegram_turns_away_is_sent_later(harness):
    user = await harness.reader()
    harness.telegram.fail("sendMessage", 401, times=5)
    card = await ask(user, "/feed")
    assert [one["text"] for one in harness.telegram.calls_of("sendMessage")].count(card.text) == 6


async def test_an_interest_and_a_file_outlast_each_fault(harness, web):
    user = await harness.reader()
    for number, fault in enumerate(FAULTS):
        harness.telegram.fail("sendMessage", **fault)
        await user.send(f"/interests topic{number}")
        await replies(user)
    assert sorted(listed(await ask(user, "/interests"))) == [
        f"topic{n}" for n in range(len(FAULTS))
    ]
    for number, fault in enumerate(FAULTS):
        harness.telegram.fail("getFile", **fault)
        await user.send_document("my.opml", opml([("A", web.url(f"/{number}"))]))
        await replies(user)
    assert [one.action for one in await harness.log_of(user)].count(Action.SUBSCRIBE) == len(FAULTS)


@pytest.mark.parametrize("table", ["inbox", "events", "cards"])
async def test_a_tap_outlasts_a_full_disk(harness, caplog, table):
    user = await harness.reader()
    card = await ask(user, "/feed")
    await harness.handled(user)
    async with full_disk(harness.database, table):
        await user.press(card, "👍")
        await eventually(lambda: asyncio.sleep(0, "No space left on device" in caplog.text))
        await asyncio.sleep(0.3)  # More tries than any other failure is given.
    await next_card(user)
    assert await replies(user) == []
    assert await harness.answers(user) == [Action.LIKE]


async def test_taps_outlast_restarts_of_postgres(harness):
    user = await harness.reader()
    for _ in range(5):
        card = await ask(user, "/feed")
        await harness.handled(user)  # Or the marker that ends `ask` might be answered again.
        await user.press(card, "👎")
        await drop_connections(harness.database)
        assert any(map(is_card, await replies(user)))
        await harness.handled(user)
        user.unread.clear()
    assert await harness.answers(user) == [Action.DISLIKE] * 5


async def test_health_names_what_fails_until_it_is_back(harness):
    user = await harness.reader()
    await health_becomes(harness, 200, "ok")
    harness.telegram.fail("getUpdates", 502, times=10**6)
    await user.send("/help")
    await health_becomes(harness, 503, "Telegram is failing")
    harness.telegram.recover()
    await health_becomes(harness, 200, "ok")
    await harness.handled(user)
    async with full_disk(harness.database, "inbox"):
        await user.send("/help")
        await health_becomes(harness, 503, "Postgres is failing")
    await health_becomes(harness, 200, "ok")


async def test_metrics_count_the_work_and_name_nobody(harness):
    user = await harness.reader()
    await user.press(await ask(user, "/feed"), "👍")
    await harness.handled(user)
    _, text = await get(harness, "/metrics")
    values = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert values["winnow_update_seconds_count", "callback_query", "handled"] == 1
    assert values["winnow_job_runs_total", "prune", "done"] == 1
    assert values["winnow_inbox_updates",] == values["winnow_outbox_notices",] == 0
    assert not {str(user.id), harness.telegram.token} & {part for key in values for part in key}
