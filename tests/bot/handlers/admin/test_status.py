"""/status, its chart, and what the bot reports without being asked."""

import asyncio
from dataclasses import replace
from datetime import timedelta

import pytest

from bot.ui.notices import notice_screens
from bot.ui.translator import load_texts
from jobs import alerts
from jobs.scheduler import Job
from tests.support.chatting import ask, feed, tap, walk
from winnow.db.accounts import readers
from winnow.db.content import feeds, posts, sources
from winnow.db.interactions import analytics, events
from winnow.db.interactions.analytics import DailyActivity, RatingCounts
from winnow.db.operations import job_runs, outbox
from winnow.domain.clock import system_clock
from winnow.domain.errors import RankingUnavailable, WinnowError
from winnow.domain.events import Action, Event
from winnow.domain.posts import Entry
from winnow.domain.sources import SourceKind, Visibility

NOW, DAY = system_clock(), timedelta(days=1)
ADMIN, ANN, BOB = 1, 2, 3
TEXTS = load_texts()


async def add_feed(tx, title, subscriber=None):
    """One that has worked, and never falls due."""
    source = await feeds.register(tx, f"https://{title}.invalid/", NOW)
    await sources.set_title(tx, source.id, title)
    if subscriber:
        await events.append(tx, [Event(subscriber, NOW, Action.SUBSCRIBE, source_id=source.id)])
    else:
        await sources.set_audience(tx, source.id, Visibility.EVERYONE)
    await succeed(tx, source.id)
    return source.id


async def succeed(tx, source_id):
    address, never = await feeds.address_of(tx, source_id), NOW + 999 * DAY
    success = feeds.SuccessfulPoll(address, address, None, None, NOW, never)
    await feeds.record_success(tx, source_id, address, success)


async def fail(tx, source_id, since, times=3):
    for _ in range(times):
        await feeds.record_failure(tx, source_id, "http_status", 404, since, NOW + 999 * DAY)


async def run_job(tx, job, error=None, times=1):
    for _ in range(times):
        await job_runs.finish(
            tx,
            await job_runs.start(tx, job, system_clock()),
            job_runs.RunStatus.FAILED if error else job_runs.RunStatus.DONE,
            system_clock(),
            error,
        )


async def test_status_counts_what_has_happened(empty_bot, web):
    admin = empty_bot.admin
    assert "No card has been asked for" in (await ask(admin, "/status")).text
    web.serve("/a", feed("News", "Comets", "Bread", "Chess"))
    await ask(admin, web.url("/a"))
    await empty_bot.embedded()
    user = await empty_bot.reader()
    card = await ask(user, "/feed")
    await tap(user, card, "👎")
    await tap(user, card, "👍")
    async with empty_bot.database.transaction() as tx:
        await fail(tx, await add_feed(tx, "secret", (await readers.find(tx, user.id)).id), NOW)
    status = await ask(admin, "/status")
    for fact in (
        "Readers: 2\nShared sources: 1 (failing: 0)\nPrivate sources: 1 (failing: 1)\nPosts: 3",
        "New posts: 3\nCards: 2, 👍 1, 👎 0",
        "Ranking: the untrained ranker, on cpu",
        "waiting to be embedded: 0",
        "(cards timed: 2)",
        "✅ pruning",
    ):
        assert fact in status.text
    assert "evaluation" not in status.text
    assert status.buttons == ["📈 Chart"]

    async with empty_bot.database.transaction() as tx:
        await fail(tx, await add_feed(tx, "broken"), NOW)
        await run_job(tx, Job.PRUNE, "No room", times=2)
    status = await ask(admin, "/status")
    assert "⚠️ pruning: 2 failures in a row, the last just now: No room" in status.text
    assert "⚠️ broken" in (await walk(admin, status, "Failing sources")).text
    assert "secret" not in status.text

    admin.account["language_code"] = "ru"
    status = await ask(admin, "/status")
    assert "очистка: 2 сбоя подряд" in status.text
    (chart,) = await tap(admin, status, "График")
    assert chart.file.startswith(b"\x89PNG")


async def test_status_is_told_while_the_models_load_and_while_the_worker_is_down(
    empty_bot, monkeypatch
):
    async def loading(_):
        await asyncio.Event().wait()

    async def down(_):
        raise RankingUnavailable("It timed out")

    monkeypatch.setattr("bot.handlers.admin.status.RANKING_SECONDS", 0.05)
    for health, said in ((loading, "models are loading"), (down, "not answer: It timed out")):
        monkeypatch.setattr(type(empty_bot.services.recommender), "health", health)
        status = await ask(empty_bot.admin, "/status")
        assert said in status.text
        assert "Readers: 1" in status.text


async def test_the_chart_counts_readers_likes_and_those_who_stay(database):
    async with database.transaction() as tx:
        source = await sources.create(tx, SourceKind.IMPORT, "Notes", Visibility.EVERYONE)
        entries = [Entry(name, "", keys=(name,)) for name in "abc"]
        a, b, c = (await posts.store(tx, source.id, entries, NOW)).post_ids
        for telegram_id, days in ((1, 16), (2, 16), (3, 2)):
            await readers.admit(tx, telegram_id, "en", NOW - days * DAY)
        log = [
            (1, 15.5, Action.LIKE, a),
            (1, 15.4, Action.LIKE, b),
            (2, 15.3, Action.DISLIKE_SEEN, a),
            (1, 5.5, Action.SKIP, c),
            (2, 5.5, Action.SHOWN, c),
            (3, 1.5, Action.LIKE, a),
            (3, 1.4, Action.UNRATE, a),
        ]
        await events.append(tx, [Event(who, NOW - ago * DAY, *what) for who, ago, *what in log])
        assert set(await analytics.daily(tx, NOW, 30)) == {
            DailyActivity(15, 2, RatingCounts(2, 1)),
            DailyActivity(5, 1, RatingCounts()),
        }
        assert await analytics.retention(tx, NOW, 8) == {0: 1, 1: 0.5}


class Worker:
    fault = None

    async def health(self):
        if self.fault:
            raise WinnowError(self.fault)


@pytest.fixture
async def watcher(database, tmp_path):
    async with database.transaction() as tx:
        for telegram_id, language in ((ADMIN, "en"), (ANN, "ru"), (BOB, "en")):
            await readers.admit(tx, telegram_id, language, NOW)
    return alerts.AlertJob(database, Worker(), {ADMIN}, tmp_path / "not" / "made", lambda: NOW)


async def news(watcher, days_later=0):
    """What one round of the watch tells whom."""
    now, told = NOW + days_later * DAY, []
    await replace(watcher, clock=lambda: now).run()
    async with watcher.database.transaction() as tx:
        while due := await outbox.take_due(tx, now, set(), 10):
            for reader, notice in due:
                screens = await notice_screens(tx, notice, TEXTS[reader.language])
                told += [(reader.telegram_id, screen.text) for screen in screens]
    return told


async def test_troubles_are_told_together_once_and_again_when_over(watcher, monkeypatch):
    async with watcher.database.transaction() as tx:
        await run_job(tx, Job.TRAIN, "Out of memory", times=2)
    assert await news(watcher) == []

    async with watcher.database.transaction() as tx:
        await run_job(tx, Job.TRAIN, "Out of memory")
    watcher.recommender.fault = "It timed out"
    monkeypatch.setattr(alerts, "LEAST_FREE_BYTES", 2**70)
    ((whom, text),) = await news(watcher)
    assert whom == ADMIN
    for fact in ("“training” keeps failing: Out of memory", "It timed out", "WINNOW_KEEP_DAYS"):
        assert fact in text
    assert await news(watcher) == []

    async with watcher.database.transaction() as tx:
        await run_job(tx, Job.TRAIN)
    assert await news(watcher) == [(ADMIN, "✅ Back to normal: training.\n/status")]
    watcher.recommender.fault = None
    monkeypatch.undo()
    ((_, text),) = await news(watcher)
    assert text.count("Back to normal") == 2
    assert await news(watcher) == []


async def test_a_trouble_waits_for_the_first_admin(watcher):
    watcher.recommender.fault = "It timed out"
    assert await news(replace(watcher, admin_ids=())) == []
    assert len(await news(watcher)) == 1


async def test_a_network_outage_is_not_over_just_because_the_feeds_count_as_dead(watcher):
    async with watcher.database.transaction() as tx:
        ids = [await add_feed(tx, name) for name in "abcd"]
        for source_id in ids[:3]:
            await fail(tx, source_id, NOW)
    assert await news(watcher) == []
    assert "Most feeds (3/4)" in (await news(watcher, 0.1))[0][1]
    ((_, text),) = await news(watcher, 4)
    assert "three days" in text
    async with watcher.database.transaction() as tx:
        await succeed(tx, ids[0])
    assert "Back to normal: the feeds" in (await news(watcher, 5))[0][1]


async def test_a_list_of_feeds_that_never_worked_is_no_network_outage(watcher):
    async with watcher.database.transaction() as tx:
        for name in "abcd":
            source = await feeds.register(tx, f"https://{name}.invalid/", NOW)
            await sources.set_title(tx, source.id, name)
            await sources.set_audience(tx, source.id, Visibility.EVERYONE)
            await fail(tx, source.id, NOW)
    assert await news(watcher, 1) == []


async def test_a_dead_source_is_mourned_once_by_its_own_people_and_again_after_a_recovery(watcher):
    async with watcher.database.transaction() as tx:
        diary, shared = await add_feed(tx, "diary", ANN), await add_feed(tx, "shared")
        await fail(tx, diary, NOW)
        await fail(tx, shared, NOW)
    assert await news(watcher, 2.9) == []
    told = dict(await news(watcher, 3))
    assert told.keys() == {ADMIN, ANN}
    assert "shared: the server answered with error 404" in told[ADMIN]
    assert "diary" in told[ANN]
    assert "diary" not in told[ADMIN]

    async with watcher.database.transaction() as tx:
        await fail(tx, shared, NOW + 4 * DAY)
        await succeed(tx, diary)
        await fail(tx, diary, NOW + 5 * DAY)
    assert await news(watcher, 7) == []
    assert [whom for whom, _ in await news(watcher, 8)] == [ANN]


async def test_one_failure_before_a_long_shutdown_is_no_death(watcher):
    async with watcher.database.transaction() as tx:
        await fail(tx, await add_feed(tx, "diary", ANN), NOW, times=1)
    assert await news(watcher, 10) == []
