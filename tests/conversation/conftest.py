import asyncio
import json
import logging
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
from aiogram.client.session.aiohttp import AiohttpSession
from aiogram.client.telegram import TelegramAPIServer

from bot.serving import new_bot, serve
from domain.clock import system_clock
from sources.fetch import Fetcher, FetchLimits
from storage.database import connect
from tests.conversation.bot_process import running_bot
from tests.conversation.chatting import Stage, ask
from tests.fake_telegram import FakeTelegram
from tests.recommender.logs import started
from tests.scopes import ENCODER, topical_texts
from tests.topic_encoder import TopicEncoder
from tests.web_server import WebServer
from winnow.commands.demo import SAMPLES
from winnow.commands.transfer import store_path
from winnow.services import build_services
from winnow.settings import Settings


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
            stage = Stage(telegram, database, admin, settings.encoder)
            await ask(admin, "/start")
            await stage.embedded()
            yield stage, process


@pytest.fixture
def bot(shared_process):
    """The real process on the sample posts. Tests share it, and leave its catalogue as it was."""
    stage, process = shared_process
    earlier = len(process.log)
    stage.telegram.violations.clear()
    yield stage
    assert not stage.telegram.violations
    assert "Traceback" not in process.log[earlier:], process.log[earlier:]


@pytest.fixture
def own_bot(database, caplog):
    """Starts a bot in this process, with an empty catalogue and a quick encoder.

    Yields its stage, and the task in which it serves.
    """

    @asynccontextmanager
    async def start(packs=(), private_hosts=("127.0.0.1",), encoder=None, live_posts=1000):
        encoder, limits = encoder or TopicEncoder(), FetchLimits(host_gap_seconds=0)
        async with FakeTelegram() as telegram:
            admin = telegram.user()
            settings = Settings(access="open", admin_ids={admin.id}, encoder=encoder.name)
            session = AiohttpSession(api=TelegramAPIServer.from_base(telegram.url))
            async with (
                new_bot(telegram.token, session) as client,
                Fetcher(system_clock, private_hosts, limits) as fetcher,
                started(database, encoder, live_posts, system_clock) as recommender,
            ):
                services = build_services(settings, database, recommender, fetcher)
                services = replace(services, packs=list(packs))
                jobs = asyncio.create_task(services.schedule.run())
                serving = asyncio.create_task(serve(client, services))
                try:
                    yield Stage(telegram, database, admin, encoder.name, services), serving
                    records = [*caplog.get_records("setup"), *caplog.get_records("call")]
                    faults = [one for one in records if one.levelno >= logging.ERROR]
                finally:
                    for task in (serving, jobs):
                        task.cancel()
                        await asyncio.gather(task, return_exceptions=True)
        assert not telegram.violations
        assert not faults

    return start


@pytest.fixture
async def topical_bot(own_bot):
    """With one shared source, News, which has ten posts on each of twenty topics."""
    async with own_bot(encoder=ENCODER) as (stage, _):
        await stage.publish("News", topical_texts())
        yield stage


@pytest.fixture
async def empty_bot(own_bot):
    async with own_bot() as (stage, _):
        yield stage
