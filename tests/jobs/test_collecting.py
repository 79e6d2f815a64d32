import asyncio
import logging
from dataclasses import replace
from datetime import timedelta

import pytest
from aiohttp.web import Response

from jobs.collect import LONGEST_ROUND, back_off
from tests.support.outages import full_disk
from tests.support.web_server import WebServer, rss
from winnow.db.accounts import reader_export
from winnow.db.database import Lock, lock_until_commit
from winnow.db.interactions import events
from winnow.db.operations import outbox
from winnow.domain.events import Action, Event
from winnow.ingest.errors import Fault, SourceError
from winnow.ingest.http.fetch import Fetcher, FetchLimits
from winnow.ingest.http.host_limiter import OWN_HOST_REQUESTS
from winnow.ingest.parse.opml import Outline
from winnow.services.subscriptions import queue_feeds


async def unfollow(site, reader):
    (source,) = await site.sources_of(reader)
    async with site.database.transaction() as tx:
        event = Event(reader.reader_id, site.now, Action.UNSUBSCRIBE, source_id=source.id)
        await events.append(tx, [event])


async def reports(site):
    async with site.database.transaction() as tx:
        return [notice.facts for _, notice in await outbox.take_due(tx, site.now, set(), 10)]


async def test_polls_are_conditional_and_wait_their_turn(site):
    site.publish("/feed", "one", headers={"ETag": '"1"'})
    await site.add(site.ann, "/feed")
    assert await site.collect(minutes_later=5) == []
    for _ in range(2):
        assert await site.collect() == ["/feed"]
        assert site.web.requests[0].headers["If-None-Match"] == '"1"'
    site.publish("/feed", "one", "two", headers={"ETag": '"2"'})
    await site.collect()
    assert await site.titles_for(site.ann) == ["one", "two"]


async def test_only_new_posts_wake_the_embedding(site):
    wakes = []
    site.publish("/feed", "one")
    await site.add(site.ann, "/feed")
    site.poller.store = replace(site.poller.store, on_new_posts=lambda: wakes.append(site.now))
    for titles in (["one"], ["one"], [], ["two", "one"]):
        site.publish("/feed", *titles)
        await site.collect()
    assert wakes == [site.now]


async def test_a_feed_that_stays_in_place_does_not_wait_for_an_import(site):
    site.publish("/feed", "one")
    await site.add(site.ann, "/feed")
    site.publish("/feed", "one", "two")
    async with site.database.transaction() as importing, asyncio.timeout(30):
        await lock_until_commit(importing, Lock.SOURCES)
        await site.collect()
    assert await site.titles_for(site.ann) == ["one", "two"]


async def test_a_full_disk_is_not_held_against_a_feed(site):
    site.publish("/feed", "one")
    await site.add(site.ann, "/feed")
    site.publish("/feed", "one", "two")
    async with full_disk(site.database, "posts"):
        for _ in range(3):
            assert await site.collect() == ["/feed"]
    await site.collect()
    assert await site.titles_for(site.ann) == ["one", "two"]


async def test_a_feed_that_breaks_our_code_backs_off_and_keeps_its_secret(
    site, monkeypatch, caplog
):
    discover = site.poller.fetcher.discover

    async def stumble(address):
        if "poison" in address:
            raise KeyError(address)
        return await discover(address)

    monkeypatch.setattr(site.poller.fetcher, "discover", stumble)
    site.publish("/feed", "one")
    await site.queue(site.ann, "/poison?key=hunter2", "/feed")
    await site.collect()
    (report,) = await reports(site)
    assert (report["working"], report["failed"][0]["fault"]) == (1, Fault.INTERNAL)
    assert "KeyError" in caplog.text
    assert "hunter2" not in caplog.text


async def test_a_slow_host_holds_one_round_and_leaves_the_rest_to_the_next(site):
    asked, answer = asyncio.Barrier(OWN_HOST_REQUESTS + 1), asyncio.Event()

    async def slowly(request):
        if not answer.is_set():
            await asked.wait()
        await answer.wait()
        return Response(body=rss("Slow", []))

    site.web.handle("/slow", slowly)
    await site.queue(site.ann, *(f"/slow?{number}" for number in range(OWN_HOST_REQUESTS)))
    first_round = asyncio.create_task(site.collect())
    await asked.wait()
    await site.queue(site.ann, "/slow?late")
    assert await site.collect(minutes_later=0) == []
    site.now += LONGEST_ROUND
    answer.set()
    assert await first_round == []
    assert await site.collect(minutes_later=0) == ["/slow"]


async def test_failures_back_off_until_a_success(site):
    site.publish("/feed", "one")
    await site.add(site.ann, "/feed")
    site.publish("/feed", status=500)
    polled = [len(await site.collect(minutes_later=20)) for _ in range(7)]
    assert polled == [1, 1, 0, 1, 0, 0, 1]
    assert (await site.sources_of(site.ann))[0].http_status == 500

    site.publish("/feed", "one")
    assert await site.collect(minutes_later=120) == await site.collect() == ["/feed"]
    assert (await site.sources_of(site.ann))[0].fault is None


def test_back_off_ends_at_a_day():
    assert back_off(timedelta(minutes=15), 10_000, None) == timedelta(days=1)


async def test_retry_after_is_obeyed(site):
    site.publish("/feed", status=429, headers={"Retry-After": "7200"})
    await site.queue(site.ann, "/feed")
    assert await site.collect() == ["/feed"]
    assert await site.collect(minutes_later=119) == []
    assert await site.collect(minutes_later=1) == ["/feed"]


async def test_other_feeds_go_on_while_a_server_hangs(site):
    stored = asyncio.Event()
    site.publish("/feed", "one")
    limits = FetchLimits(seconds=2, host_gap_seconds=0)
    async with WebServer() as slow, Fetcher(lambda: site.now, ["127.0.0.1"], limits) as fetcher:
        site.poller = replace(
            site.poller, fetcher=fetcher, store=replace(site.poller.store, on_new_posts=stored.set)
        )
        slow.hang("/feed")
        await site.queue(site.ann, slow.url("/feed"), "/feed")
        round_ = asyncio.create_task(site.collect())
        await stored.wait()
        assert [source.fault for source in await site.sources_of(site.ann)] == [None, None]
        await round_
    assert [source.fault for source in await site.sources_of(site.ann)] == [Fault.TIMEOUT, None]


async def test_only_wanted_feeds_are_fetched(site):
    assert await site.collect() == []
    site.publish("/feed", "one")
    await site.add(site.ann, "/feed")
    await site.add(site.bob, "/feed")
    await unfollow(site, site.ann)
    assert await site.collect() == ["/feed"]
    await unfollow(site, site.bob)
    assert await site.collect() == []


async def test_an_address_without_a_feed_is_not_kept(site):
    site.web.serve("/page", "<html><body>Hello</body></html>", "text/html")
    with pytest.raises(SourceError):
        await site.add(site.ann, "/page")
    assert await site.collect() == []


async def test_a_batch_gets_one_report(site):
    site.publish("/big", *map(str, range(200)))
    site.publish("/small", "one")
    site.web.redirect("/old", "/small")
    queued = await site.queue(site.ann, "/big", "/old", "/small", "/big", "/gone", "ftp://a.test")
    assert (queued.new, queued.known, len(queued.refused)) == (4, 1, 1)
    await site.collect()
    failed = [{"title": "/gone", "fault": "http_status", "http_status": 404}]
    assert await reports(site) == [{"working": 2, "failed": failed}]
    await site.collect()
    assert await reports(site) == []


@pytest.mark.parametrize("status", [301, 302])
@pytest.mark.parametrize("paths", [("/a", "/b"), ("/b", "/a")])
@pytest.mark.parametrize("in_bulk", [False, True])
async def test_two_ways_to_a_feed_are_one_source(site, status, paths, in_bulk):
    site.publish("/b", "one")
    site.web.redirect("/a", "/b", status)
    for path in paths:
        await (site.queue if in_bulk else site.add)(site.ann, path)
    await site.collect()
    assert await site.titles_for(site.ann) == ["one"]
    await unfollow(site, site.ann)
    assert await site.collect() == []


async def test_a_catalogue_feed_that_moves_stays_in_the_catalogue(site):
    admin = replace(site.ann, is_admin=True)
    site.publish("/old", "one")
    await site.add(admin, "/old")
    site.web.redirect("/old", "/new")
    site.publish("/new", "two")
    await site.collect()
    assert await site.collect() == ["/new"]
    assert await site.titles_for(admin) == ["one", "two"]


async def test_a_respelt_address_keeps_its_source(site):
    site.publish("/feed", "one")
    await site.add(site.ann, "/feed")
    site.web.redirect("/feed", "/feed/")
    site.publish("/feed/", "two")
    await site.collect()
    assert await site.collect() == ["/feed/"]
    assert await site.titles_for(site.ann) == ["one", "two"]


@pytest.mark.parametrize("status", [301, 302])
async def test_a_redirect_carries_no_posts_to_its_target(site, status):
    site.publish("/genuine", "true")
    site.publish("/other", "forged")
    await site.add(site.bob, "/other")
    site.web.redirect("/other", "/genuine", status)
    await site.collect()
    await site.add(site.ann, "/genuine")
    assert await site.titles_for(site.ann) == ["true"]


@pytest.mark.parametrize("status", [301, 302])
@pytest.mark.parametrize("target_was_fetched", [False, True])
async def test_a_former_redirect_cannot_speak_for_its_target(site, status, target_was_fetched):
    site.publish("/genuine", "true")
    site.web.redirect("/other", "/genuine", status)
    await (site.add if target_was_fetched else site.queue)(site.ann, "/genuine")
    await site.add(site.bob, "/other")
    site.publish("/other", "forged")
    await site.add(site.bob, "/other")
    assert await site.collect() == ["/genuine"]
    assert await site.titles_for(site.ann) == ["true"]


async def test_an_answer_that_arrives_after_a_merge_is_dropped(site):
    site.publish("/genuine", "true")
    await site.add(site.ann, "/genuine")
    site.publish("/other", "forged")
    late = await site.poller.fetcher.discover(site.web.url("/other"))
    site.web.redirect("/other", "/genuine")
    source = (await site.add(site.bob, "/other")).source
    async with site.database.transaction() as tx:
        await site.poller.store.save(tx, source.id, site.web.url("/other"), late)
    assert await site.collect() == ["/genuine"]
    assert await site.titles_for(site.ann) == ["true"]


async def test_a_private_address_is_in_no_log_report_or_other_readers_export(site, caplog):
    caplog.set_level(logging.INFO)
    site.web.serve("/feed", rss("", [{"title": "one", "link": "?page=1"}]))
    outlines = [
        Outline(site.web.url(f"{path}?key=hunter2", "me:hunter2@127.0.0.1"), "")
        for path in ("/feed", "/gone")
    ]
    async with site.database.transaction() as tx:
        await queue_feeds(tx, site.ann, outlines, site.now)
    await site.add(site.bob, "/feed")
    await site.collect()
    async with site.database.transaction() as tx:
        assert b"hunter2" in await reader_export.read(tx, site.ann.reader_id)
        assert b"hunter2" not in await reader_export.read(tx, site.bob.reader_id)
    assert "HTTP 404" in caplog.text
    assert "hunter2" not in f"{caplog.text} {await reports(site)} {await site.sources_of(site.ann)}"


async def test_a_feed_that_moves_onto_a_known_one_keeps_its_own_posts(site):
    site.publish("/old", "private")
    site.publish("/new", "public")
    before = (await site.add(site.ann, "/old")).source
    await site.add(site.bob, "/new")
    site.web.redirect("/old", "/new")
    await site.collect()
    assert [source.id for source in await site.sources_of(site.ann)] == [before.id]
    assert not (await site.add(site.ann, "/new")).is_new
    assert await site.titles_for(site.ann) == ["private", "public"]
    assert await site.titles_for(site.bob) == ["public"]


async def test_a_mute_of_a_feed_that_was_never_fetched_follows_it_into_a_merge(site):
    site.publish("/new", "one")
    target = (await site.add(site.bob, "/new")).source
    await site.queue(site.ann, "/old")
    (twin,) = await site.sources_of(site.ann)
    site.web.redirect("/old", "/new")
    async with site.database.transaction() as tx:
        await events.append(tx, [Event(site.ann.reader_id, site.now, Action.MUTE, None, twin.id)])
    await site.collect()
    async with site.database.transaction() as tx:
        preferences = await events.preferences(tx, site.ann.reader_id)
    assert preferences.muted_sources == preferences.subscribed == {target.id}


async def test_polling_goes_on_after_a_fast_clock_is_corrected(site):
    site.publish("/feed", "one")
    site.now += timedelta(hours=20)
    await site.add(site.ann, "/feed")
    site.now -= timedelta(hours=20)
    assert await site.collect(minutes_later=0) == ["/feed"]
    assert await site.collect(minutes_later=1) == []
