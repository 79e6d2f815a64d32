"""`winnow run` inside the test's process, with a worker that is down or models that are loading."""

import asyncio
import gc
import logging
import sys
import threading
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import astuple
from datetime import timedelta

import pytest

from jobs.embed import embed_backlog
from recommender.pipeline import filters
from recommender.serving import failover
from tests.support.bot_in_process import free_port, stops_with
from tests.support.chatting import BotHarness, ask, is_card, listed, replies, tap, title
from tests.support.factories.catalogues import ENCODER, topical_texts
from tests.support.factories.logs import started
from tests.support.processes import SECRET
from tests.support.replicas import worker_app
from tests.support.rows import ask as query
from tests.support.telegram.fake import FakeTelegram
from winnow.app.commands import run
from winnow.app.listen_address import Address
from winnow.app.settings import Settings
from winnow.app.wiring import ranking
from winnow.app.wiring.http import serving
from winnow.db.change_feed import database_identity
from winnow.db.content import posts, sources
from winnow.db.database import connect
from winnow.db.interactions import events, experiments, reports
from winnow.domain.clock import system_clock
from winnow.domain.errors import RankingUnavailable, WinnowError
from winnow.domain.events import Action, Event
from winnow.domain.experiments import ExperimentMethod, Variant
from winnow.domain.posts import Entry, Review
from winnow.domain.sources import SourceKind, Visibility

TEXTS = topical_texts()
FOOTBALL, SPACE, COOKING = TEXTS[:10], TEXTS[10:20], TEXTS[20:30]
PATIENCE = "Try again in a minute"


@pytest.fixture
def start_bot(database, monkeypatch, caplog):
    """Yields its stage, and the task in which it runs."""
    monkeypatch.setattr(gc, "freeze", lambda: None)
    monkeypatch.setattr(sys, "setswitchinterval", lambda _: None)
    monkeypatch.setattr(failover, "PROBE_SECONDS", 0.05)
    build_services = run.build_services

    @asynccontextmanager
    async def start(**chosen):
        def open_database(_):
            return connect(database.url)

        def note_services(*parts):
            harness.services = build_services(*parts)
            return harness.services

        monkeypatch.setattr(run, "open_database", open_database)
        monkeypatch.setattr(run, "build_services", note_services)
        async with FakeTelegram() as telegram:
            harness = BotHarness(telegram, database, telegram.user(), ENCODER.name)
            aim = {"bot_token": telegram.token, "telegram_api_url": telegram.url}
            chosen |= {"access": "open", "admin_ids": {harness.admin.id}, "encoder": ENCODER.name}
            running = asyncio.create_task(run.run(Settings(**aim, **chosen)))
            try:
                yield harness, running
            finally:
                running.cancel()
                await asyncio.gather(running, return_exceptions=True)
        assert not telegram.violations
        assert not [one for one in caplog.records if one.levelno >= logging.ERROR]

    return start


class Worker:
    def __init__(self, recommender, identity):
        self.recommender, self.address = recommender, Address.parse(str(free_port()))
        self._app, self._listening = worker_app(recommender, identity), AsyncExitStack()

    async def come_up(self):
        await self._listening.enter_async_context(serving(self._app, self.address))

    async def go_down(self):
        await self._listening.aclose()


@pytest.fixture
def with_worker(database, start_bot):
    @asynccontextmanager
    async def start():
        async with database.transaction() as tx:
            identity = await database_identity(tx)
        async with started(database, ENCODER, clock=system_clock) as recommender:
            worker = Worker(recommender, identity)
            await worker.come_up()
            aim = {"worker_url": f"http://{worker.address}", "worker_secret": SECRET}
            try:
                async with start_bot(**aim) as (harness, _):
                    await ask(harness.admin, "/start")
                    yield harness, worker
            finally:
                await worker.go_down()

    return start


async def add_source(database, *titles, audience=Visibility.EVERYONE, site="news.test", days_ago=0):
    """Returns its id and that of its first post."""
    then = system_clock() - timedelta(days_ago)
    entries = [
        Entry(one, "", f"https://{site}/{one.replace(' ', '-')}", then, (one,)) for one in titles
    ]
    async with database.transaction() as tx:
        source = await sources.create(tx, SourceKind.FEED, "News", audience)
        return source.id, (await posts.store(tx, source.id, entries, then)).post_ids[0]


async def log(harness, user, action, **about):
    reader = await harness.row_of(user)
    async with harness.database.transaction() as tx:
        await events.append(tx, [Event(reader.id, system_clock(), action, **about)])


async def test_every_filter_holds_in_the_plain_feed(database, with_worker, monkeypatch):
    # Or so small a catalogue would lift the age limit.
    monkeypatch.setattr(filters, "ENOUGH_POSTS", 0)
    monkeypatch.setattr(filters, "ENOUGH_OF_A_KIND", 0)
    named = [f"football {text}" for text in ("penalty striker", "offside goalkeeper", "striker")]
    story = "Astronomers have found a new comet in a distant orbit around the sun"
    await add_source(database, *SPACE[:4], *FOOTBALL[:5], *named, *TEXTS[20::10])
    _, told = await add_source(database, story)
    await add_source(database, f"{story} today", site="other.test")
    await add_source(database, SPACE[4], audience=Visibility.SUBSCRIBERS)
    muted, _ = await add_source(database, SPACE[5])
    await add_source(database, SPACE[6], site="www.spam.test")
    await add_source(database, SPACE[7], days_ago=5)
    _, removed = await add_source(database, SPACE[8])
    await add_source(database, "Sponsored: a rocket for the whole galaxy")
    await add_source(database, "Ракета вышла на орбиту сегодня утром после долгой задержки")

    async with with_worker() as (bot, worker):
        await embed_backlog(worker.recommender)
        await bot.embedded()
        user = await bot.reader("space")
        assert "football" in (await ask(user, "/mute football")).text
        await worker.go_down()
        await log(bot, user, Action.SHOWN, post_id=told)
        await log(bot, user, Action.MUTE, source_id=muted)
        await log(bot, user, Action.MUTE_DOMAIN, text="spam.test")
        await log(bot, user, Action.ADD_LANGUAGE, text="en")
        async with database.transaction() as tx:
            await reports.review(tx, removed, Review.REMOVED)
        shown = []
        while is_card(card := await ask(user, "/feed")):
            shown.append(title(card))

    assert len(shown) == len(set(shown))
    assert set(shown) <= {*SPACE[:4], *TEXTS[20::10]}
    assert len(shown) >= 15
    assert shown[0] in SPACE
    assert set(shown[:7]) >= set(SPACE[:4])


async def test_commands_say_what_they_can_and_the_admin_hears_once(database, with_worker):
    await add_source(database, *TEXTS)
    await add_source(database, "comet diary", audience=Visibility.SUBSCRIBERS)
    async with with_worker() as (bot, worker):
        await bot.embedded()
        user, leaver = await bot.reader("space, no football"), await bot.reader("cooking")
        await worker.go_down()

        assert title(card := await ask(user, "/feed")) in SPACE
        assert "worker does not answer" in (await bot.admin.next_message()).text
        assert is_card((await tap(user, card, "👍"))[0])
        assert listed(await ask(user, "/interests")) == ["space"]
        found = await ask(user, "/search comet")
        assert "comet" in listed(found)[0]
        assert "diary" not in found.text
        for command in ("/hidden", "/why https://news.test/1"):
            assert PATIENCE in (await ask(user, command)).text
        assert "worker does not answer" in (await ask(bot.admin, "/status")).text

        digest = (await bot.digest(user)).text
        assert any(text in digest for text in SPACE)
        assert not any(text in digest for text in FOOTBALL)

        question = await ask(leaver, "/forget")
        await leaver.press(question, "Erase everything")
        await bot.handled(leaver)
        assert question.text == "I have forgotten you."
        assert await bot.row_of(leaver) is None
        assert title(await ask(await bot.reader("soup"), "/feed")) in COOKING

        await worker.come_up()
        assert "Back to normal" in (await bot.admin.next_message()).text
        assert PATIENCE not in (await ask(user, "/hidden")).text
        assert await replies(bot.admin) == []


async def test_a_plain_feed_is_served_while_the_models_load(database, start_bot, monkeypatch):
    may_load = threading.Event()
    monkeypatch.setattr(ranking, "load_encoder", lambda _, device: may_load.wait(120) and ENCODER)
    await add_source(database, *TEXTS)
    async with started(database, ENCODER) as earlier:
        await embed_backlog(earlier)
    async with start_bot() as (bot, _):
        try:
            await ask(bot.admin, "/start")
            user = await bot.reader("orbit")
            assert title(await ask(user, "/feed")) in SPACE
            assert PATIENCE in (await ask(user, "/hidden")).text
        finally:
            may_load.set()
        assert "Ranking: " in (await ask(bot.admin, "/status")).text, "and no alert came before it"
        assert PATIENCE not in (await ask(user, "/hidden")).text


async def test_a_load_that_fails_stops_the_bot_with_its_message(start_bot, monkeypatch):
    def fail(name, device):
        raise WinnowError(f"Cannot load the encoder {name}.")

    monkeypatch.setattr(ranking, "load_encoder", fail)
    async with start_bot() as (_, running), asyncio.timeout(120):
        with stops_with("Cannot load the encoder test"):
            await running


async def test_a_topic_muted_while_the_worker_is_down_stops_the_feed(database, with_worker):
    await add_source(database, *TEXTS)
    async with with_worker() as (bot, worker):
        await bot.embedded()
        user = await bot.reader()
        await worker.go_down()
        await ask(user, "/mute football")
        assert PATIENCE in (await ask(user, "/feed")).text
        assert is_card(await ask(await bot.reader(), "/feed"))


async def test_one_failed_call_moves_no_other_and_counts_for_no_experiment(database, with_worker):
    await add_source(database, *TEXTS)
    async with with_worker() as (bot, worker):
        await bot.embedded()
        user, service = await bot.reader(), worker.recommender.active.ranking
        async with database.transaction() as tx:
            await experiments.start(
                tx, Variant.UNTRAINED, next(iter(ExperimentMethod)), 100, system_clock()
            )

        async def refuse_once(*_, **__):
            del service.submit
            raise RankingUnavailable("Too busy.")

        service.submit = refuse_once
        (second,) = await tap(user, await ask(user, "/feed"), "👍")
        await tap(user, second, "👎")
        models = await query(database.url, "SELECT array_agg(model ORDER BY id) FROM cards")
        assert models == ["plain", "untrained", "untrained"]
        async with database.transaction() as tx:
            (tally,) = await experiments.tallies(tx, 1)
        assert astuple(tally)[-2:] == (1, 0)
        assert await replies(bot.admin) == []


async def test_a_reader_with_a_muted_topic_waits_for_the_models(database, start_bot, monkeypatch):
    may_load = threading.Event()
    monkeypatch.setattr(ranking, "load_encoder", lambda _, device: may_load.wait(120) and ENCODER)
    await add_source(database, *FOOTBALL, *TEXTS[10:])
    async with started(database, ENCODER) as earlier:
        await embed_backlog(earlier)
    async with start_bot() as (bot, _):
        try:
            user = await bot.reader("no football")
            await user.send("/feed")
            assert is_card(await ask(await bot.reader(), "/feed"))
            assert not user.unread
        finally:
            may_load.set()
        assert title(await user.next_message(120)) not in FOOTBALL
