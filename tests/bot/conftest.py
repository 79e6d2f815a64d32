import json
import logging
from contextlib import asynccontextmanager

import pytest

from tests.support.bot_in_process import bot_in_process
from tests.support.bot_process import running_bot
from tests.support.chatting import BotHarness, ask
from tests.support.factories.catalogues import ENCODER, topical_texts
from tests.support.telegram.fake import FakeTelegram
from tests.support.topic_encoder import TopicEncoder
from tests.support.web_server import WebServer
from winnow.app.commands.demo import SAMPLES
from winnow.app.commands.transfer import store_path
from winnow.app.settings import Settings
from winnow.db.database import connect


@pytest.fixture
async def web():
    async with WebServer() as server:
        yield server


@pytest.fixture(scope="session")
def tags():
    """The tags of each sample post, by its link."""
    lines = (SAMPLES / "posts.jsonl").read_text(encoding="utf-8").splitlines()
    return {post["url"]: post["tags"] for post in map(json.loads, lines)}


@pytest.fixture(scope="session")
async def shared_process(new_database_url):
    url, settings = await new_database_url(), Settings()
    async with FakeTelegram() as telegram, connect(url) as database:
        await store_path(settings, database, SAMPLES, shift_to_now=True)
        admin = telegram.user()
        async with running_bot(
            telegram, database_url=url, access="open", admin_ids=admin.id
        ) as process:
            harness = BotHarness(telegram, database, admin, settings.encoder)
            await ask(admin, "/start")
            await harness.embedded()
            yield harness, process


@pytest.fixture
def bot(shared_process):
    """The real process on the sample posts. Tests share it, and leave its catalogue as it was."""
    harness, process = shared_process
    earlier = len(process.log)
    harness.telegram.violations.clear()
    yield harness
    assert not harness.telegram.violations
    assert "Traceback" not in process.log[earlier:], process.log[earlier:]


@pytest.fixture
def own_bot(database, caplog):
    """Starts a bot in this process, with an empty catalogue and a quick encoder.

    Yields its stage, and the task in which it serves.
    """

    @asynccontextmanager
    async def start(packs=(), private_hosts=("127.0.0.1",), encoder=None, live_posts=1000):
        async with FakeTelegram() as telegram:
            admin, encoder = telegram.user(), encoder or TopicEncoder()
            async with bot_in_process(
                telegram, database, encoder, packs, private_hosts, live_posts, admin_ids={admin.id}
            ) as (services, serving):
                yield BotHarness(telegram, database, admin, encoder.name, services), serving
                records = [*caplog.get_records("setup"), *caplog.get_records("call")]
                faults = [one for one in records if one.levelno >= logging.ERROR]
        assert not telegram.violations
        assert not faults

    return start


@pytest.fixture
async def topical_bot(own_bot):
    """With one shared source, News, which has ten posts on each of twenty topics."""
    async with own_bot(encoder=ENCODER) as (harness, _):
        await harness.publish("News", topical_texts())
        yield harness


@pytest.fixture
async def empty_bot(own_bot):
    async with own_bot() as (harness, _):
        yield harness
