"""The inbox and its lanes, with handlers that only take notes."""

import asyncio
import json
from collections import defaultdict
from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest

from bot.transport.chat_queues import open_chat_queues
from bot.transport.update_processor import MOST_REPLAYS, UpdateProcessor
from tests.support.chatting import eventually
from tests.support.outages import own_session
from winnow.db.database import Lock
from winnow.db.operations import inbox
from winnow.domain.clock import system_clock


@pytest.fixture(autouse=True)
def quick_pace(monkeypatch):
    monkeypatch.setattr("bot.transport.chat_queues.SWEEP_SECONDS", 0.02)
    monkeypatch.setattr("bot.transport.chat_queues.REPLAYS_APART_SECONDS", 0.5)
    monkeypatch.setattr("bot.transport.update_processor.RETRY_SECONDS", (0, 0))


def update(number, chat):
    post = {"message_id": number, "date": 1, "chat": {"id": chat, "type": "channel"}}
    return {"update_id": number, "channel_post": post}


def number_of(entry):
    return json.loads(entry.payload)["update_id"]


def handling(database, feed):
    """`feed` gets each update's number in place of the dispatcher."""
    dispatcher = SimpleNamespace(feed_update=lambda _, update, inbox_id: feed(update.update_id))
    return UpdateProcessor(None, dispatcher, database, {}).handle


@asynccontextmanager
async def process(database, handle):
    async with (
        own_session(database) as session,
        open_chat_queues(session, handle, system_clock) as queues,
    ):
        yield queues


async def store(database, *updates):
    rows = [(one["channel_post"]["chat"]["id"], json.dumps(one)) for one in updates]
    async with own_session(database) as session:
        await inbox.receive(session, rows, system_clock())


async def drained(database):
    async def is_empty():
        async with database.transaction() as tx:
            return not await inbox.waiting(tx)

    await eventually(is_empty)


async def test_two_processes_handle_each_chats_updates_in_order_and_once(database):
    steps = defaultdict(list)

    async def handle(entry):
        for _ in ("begins", "ends"):
            steps[number_of(entry) % 3].append(number_of(entry))
            await asyncio.sleep(0.002)

    async with process(database, handle) as one, process(database, handle) as other:
        for number in range(90):
            for queues in (one, other) if number % 2 else (other, one):
                await queues.receive([update(number, chat=number % 3)])
        await drained(database)
    assert steps == {chat: sorted([*range(chat, 90, 3)] * 2) for chat in range(3)}


async def test_a_live_process_finishes_what_a_dead_one_left(database):
    handled = asyncio.Queue()
    await store(database, update(1, chat=7), update(2, chat=7))
    async with own_session(database) as doomed:
        assert await doomed.try_lock(Lock.CHAT.of(7))
        async with process(database, handling(database, handled.put)) as heir:
            await heir.receive([update(3, chat=7), update(4, chat=8)])
            assert await handled.get() == 4
            doomed.close()
            assert [await handled.get() for _ in range(3)] == [1, 2, 3]


async def test_a_stop_finishes_the_update_under_way_and_leaves_the_next(database):
    steps = asyncio.Queue()

    async def feed(number):
        steps.put_nowait(number)
        await asyncio.sleep(0.05)

    await store(database, update(1, chat=7), update(2, chat=7))
    for expected in (1, 2):
        async with process(database, handling(database, feed)):
            assert await steps.get() == expected
        assert steps.empty()


@pytest.mark.parametrize("fault", ["raises", "hangs"])
async def test_an_update_that_always_fails_is_given_up(database, monkeypatch, caplog, fault):
    monkeypatch.setattr("bot.transport.update_processor.HANG_SECONDS", 0.05)
    tried = []

    async def feed(number):
        tried.append(number)
        if number == 1:
            await asyncio.Event().wait() if fault == "hangs" else {}[fault]

    async with process(database, handling(database, feed)) as queues:
        await queues.receive([update(1, chat=7), update(2, chat=7)])
        await drained(database)
    assert tried == [1, 1, 1, 2]
    assert "Gave up on update 1" in caplog.text


async def test_an_update_that_kills_the_process_takes_no_other_with_it(database, caplog):
    deaths, handled = 0, []
    await store(database, update(1, chat=7), update(2, chat=8), update(3, chat=7))

    async def live():
        async def feed(number):
            if number == 1:
                session.close()
                life.cancel()
            await asyncio.sleep(0.1)
            handled.append(number)

        async with (
            own_session(database) as session,
            open_chat_queues(session, handling(database, feed), system_clock),
        ):
            await drained(database)

    while True:
        life = asyncio.create_task(live())
        if await asyncio.gather(life, return_exceptions=True) == [None]:
            break
        deaths += 1
    assert (deaths, sorted(handled)) == (MOST_REPLAYS, [2, 3])
    assert "Gave up on update 1" in caplog.text
