import asyncio
from collections import Counter
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import pytest

from bot.transport import outbox_sender
from bot.ui.translator import load_texts
from tests.support.chatting import double_tap, eventually, replies, walk
from tests.support.outages import drop_connections
from tests.support.proxy_server import Proxy
from tests.support.telegram.fake import FakeTelegram
from winnow.app.settings import Settings
from winnow.app.wiring.telegram import open_bot
from winnow.db.accounts import readers
from winnow.db.operations import broadcasts, outbox
from winnow.db.operations.outbox import Notice, NoticeKind
from winnow.domain.notifications import UNTIL_FURTHER_NOTICE, NotificationSchedule

MIDNIGHT = datetime(2026, 3, 1, tzinfo=UTC)


@pytest.fixture(autouse=True)
def quick_rounds(monkeypatch):
    monkeypatch.setattr(outbox_sender, "ROUND_SECONDS", 0.02)
    monkeypatch.setattr("bot.transport.errors.REFUSAL_SECONDS", 0)


def copies(user, text="News"):
    return [message for message in user.messages if message.text == text]


async def test_a_broadcast_is_previewed_with_its_formatting_and_a_double_tap_sends_it_once(
    empty_bot,
):
    admin, user, banned = empty_bot.admin, await empty_bot.reader(), await empty_bot.reader()
    async with empty_bot.database.transaction() as tx:
        await readers.set_banned(tx, banned.id, True)
    link = {"type": "text_link", "offset": 18, "length": 3, "url": "https://a.test/"}
    typed = [
        {"type": "bot_command", "offset": 0, "length": 10},
        {"type": "bold", "offset": 0, "length": 17},
        link,
    ]
    await admin.send("/broadcast 🎉 <b> new", entities=typed)
    preview, question = await replies(admin)
    assert preview.text == "🎉 <b> new"
    assert preview.entities == [{"type": "bold", "offset": 0, "length": 6}, link | {"offset": 7}]
    assert "to 2 readers?" in question.text
    assert await replies(user) == []

    await double_tap(admin, question, "Send")
    assert (await user.next_message()).entities == preview.entities
    await empty_bot.telegram.until(lambda: len(copies(admin, preview.text)) == 2)
    async with empty_bot.database.transaction() as tx:
        assert await broadcasts.waiting(tx, 1) == 0
    assert [len(copies(one, preview.text)) for one in (user, banned)] == [1, 0]


async def test_the_text_is_asked_for_and_a_cancelled_broadcast_goes_nowhere(empty_bot):
    admin = empty_bot.admin
    admin.account["language_code"] = "ru"
    await admin.send("/broadcast")
    assert "Пришлите текст" in (await admin.next_message()).text
    await admin.send("https://a.test/ — новый адрес")
    preview, question = await replies(admin)
    assert preview.text == "https://a.test/ — новый адрес"
    assert "1 читателю?" in question.text
    assert (await walk(admin, question, "Отмена")).buttons == []
    async with empty_bot.database.transaction() as tx:
        assert (await broadcasts.get(tx, 1)).recipients is None


async def test_a_stopped_broadcast_reaches_the_rest_only_when_resumed(empty_bot):
    admin, user = empty_bot.admin, await empty_bot.reader()
    reader_id = (await empty_bot.row_of(user)).id

    async def pause(until):
        async with empty_bot.database.transaction() as tx:
            await readers.set_notifications(
                tx, reader_id, NotificationSchedule(paused_until=until), MIDNIGHT
            )

    await pause(UNTIL_FURTHER_NOTICE)
    await admin.send("/broadcast News")
    _, progress = await replies(admin)
    await admin.press(progress, "Send")
    await admin.next_message()
    assert "Sent: 1 of 2. Waiting: 1." in (await walk(admin, progress, "Refresh")).text
    await double_tap(admin, progress, "Stop")
    assert "Sent: 1 of 2. Stopped" in progress.text
    await pause(None)
    async with empty_bot.database.transaction() as tx:
        assert await broadcasts.waiting(tx, 1) == 0
    assert not copies(user)

    await double_tap(admin, progress, "Resume")
    assert (await user.next_message()).text == "News"
    assert len(copies(admin)) == 2  # One is the preview.


class Office:
    """A broadcast to 45 readers, and postmen who come and go."""

    def __init__(self, database, telegram):
        self.database, self.telegram, self.now = database, telegram, MIDNIGHT
        self.users = [telegram.user(number) for number in range(1, 46)]

    @asynccontextmanager
    async def sender(self, proxy=None):
        aim = {"bot_token": self.telegram.token, "telegram_api_url": self.telegram.url}
        async with open_bot(Settings(**aim, telegram_proxy=proxy)) as bot:
            worker = outbox_sender.OutboxSender(bot, self.database, load_texts(), lambda: self.now)
            task = asyncio.create_task(worker.run())
            try:
                yield
            finally:
                task.cancel()
                await asyncio.wait([task])
        assert task.cancelled()

    async def waiting(self):
        async with self.database.transaction() as tx:
            return await broadcasts.waiting(tx, 1)

    async def is_done(self):
        return not await self.waiting()

    def received(self):
        """How many readers have had each number of copies."""
        return Counter(len(copies(user)) for user in self.users)


@pytest.fixture
async def office(database):
    async with FakeTelegram() as telegram:
        office = Office(database, telegram)
        async with database.transaction() as tx:
            for user in office.users:
                await user.unblock()
                await readers.admit(tx, user.id, "en", MIDNIGHT)
            await broadcasts.start(tx, (await broadcasts.draft(tx, "News", [])).id, MIDNIGHT)
        yield office
    assert not telegram.violations


async def test_a_round_is_limited_and_other_notices_go_ahead_of_a_broadcast(office):
    async with office.database.transaction() as tx:
        await outbox.put(tx, Notice(45, NoticeKind.TRAINING, {}), MIDNIGHT)
        due = await outbox.take_due(tx, MIDNIGHT, set(), outbox_sender.NOTICES_PER_ROUND)
    assert len(due) == 20
    assert 45 in [reader.id for reader, _ in due]


async def test_a_restart_in_the_middle_of_a_round_repeats_and_loses_nothing(office, monkeypatch):
    monkeypatch.setattr(outbox_sender, "ROUND_SECONDS", 0.5)
    async with office.sender():
        await office.telegram.until(lambda: office.received()[1])
    assert office.received()[1] == 45 - await office.waiting() < 45
    async with office.sender():
        await office.telegram.until(lambda: not office.received()[0])
    assert office.received() == {1: 45}


async def test_quiet_hours_and_a_block_delay_only_their_own_reader(office):
    async with office.database.transaction() as tx:
        await readers.set_notifications(
            tx, 1, NotificationSchedule("UTC+03:00", quiet_from=23, quiet_until=8), MIDNIGHT
        )
    await office.users[1].block()
    async with office.sender():
        await office.telegram.until(lambda: office.received()[1] == 43)
    assert await office.waiting() == 2
    office.now += timedelta(hours=5)
    async with office.sender():
        await office.users[0].next_message()
    assert office.received() == {1: 44, 0: 1}


@pytest.fixture
def rounds_in_turn(monkeypatch):
    """No round starts before the last one's notices have ended, however slow the machine is."""
    start_round = outbox_sender.OutboxSender._round

    async def after_the_last(sender):
        await asyncio.gather(*sender._sending.values())
        await start_round(sender)

    monkeypatch.setattr(outbox_sender.OutboxSender, "_round", after_the_last)


@pytest.mark.usefixtures("rounds_in_turn")
async def test_an_outage_of_telegram_costs_no_notice(office, monkeypatch):
    monkeypatch.setattr(outbox_sender, "NOTICES_PER_ROUND", 2)
    for method in ("sendMessage", "getMe"):
        office.telegram.fail(method, 502, times=99)
    async with office.sender():
        calls = office.telegram.calls
        await office.telegram.until(lambda: [name for name, _ in calls].count("getMe") >= 3)
    assert await office.waiting() == 45


async def test_nothing_is_lost_while_the_proxy_is_down(office):
    async with Proxy(office.telegram.url) as proxy:
        proxy.is_up = False
        async with office.sender(proxy.url):
            await eventually(lambda: asyncio.sleep(0, proxy.callers > 20))
            proxy.is_up = True
            await office.telegram.until(lambda: not office.received()[0])
    assert office.received() == {1: 45}


@pytest.mark.parametrize("code", [401, 404, 409, 429, 502])
async def test_what_telegram_turns_away_is_sent_later(office, code):
    office.telegram.fail("sendMessage", code, times=25)
    async with office.sender():
        await office.telegram.until(lambda: not office.received()[0])
    assert office.received() == {1: 45}


@pytest.mark.usefixtures("rounds_in_turn")
async def test_while_only_sending_fails_a_broadcast_goes_out_one_at_a_time(office):
    office.telegram.fail("sendMessage", 504, times=22)
    async with office.sender():
        await office.telegram.until(lambda: office.received()[1] == 23)
    methods = [name for name, _ in office.telegram.calls]
    assert (methods.count("sendMessage"), methods.count("getMe")) == (45, 3)


async def test_a_broadcast_is_not_repeated_after_postgres_restarts(office):
    async with office.sender():
        await office.telegram.until(lambda: office.received()[1])
        await drop_connections(office.database)
        await office.telegram.until(lambda: office.received()[1] > 20)
        await eventually(office.is_done)
    assert set(office.received()) <= {0, 1}


@pytest.mark.parametrize("code", [403, 409])
async def test_a_long_notice_that_is_refused_half_way_repeats_no_message(office, code):
    user = office.users[0]
    troubles = {"new": {"worker": "149 " * 600, "disk": "1" * 2300}, "over": []}
    async with office.database.transaction() as tx:
        await broadcasts.stop(tx, 1)
        await outbox.put(tx, Notice(1, NoticeKind.ALERTS, troubles), MIDNIGHT)
    office.telegram.fail("sendMessage", code, after=1)

    async def has_all():
        async with office.database.transaction() as tx:
            await readers.set_blocked_bot(tx, user.id, False)
        return any("149 " in message.text for message in user.messages)

    async with office.sender():
        await eventually(has_all)
    texts = [message.text for message in user.messages]
    assert len(set(texts)) == len(texts) == len(office.telegram.calls_of("sendMessage")) - 1 > 1


async def test_a_notice_that_cannot_be_worded_blocks_no_other(office):
    async with office.database.transaction() as tx:
        for kind in (NoticeKind.DIGEST, "of a later version"):
            await outbox.put(tx, Notice(1, kind, {}), MIDNIGHT)
        await broadcasts.start(tx, (await broadcasts.draft(tx, "News", [])).id, MIDNIGHT)
    async with office.sender():
        await office.telegram.until(lambda: office.received() == {2: 45})
    assert len(office.users[0].messages) == 2
