import asyncio
from datetime import timedelta

import pytest

from jobs.digest import MOST_ATTEMPTS, DigestJob
from jobs.embed import embed_backlog
from tests.support.factories.catalogues import ENCODER
from tests.support.factories.logs import START, started
from tests.support.factories.world import ANN, BOB, unrelated_texts
from winnow.db.accounts import erasure, readers
from winnow.db.content import posts, sources
from winnow.db.interactions import cards
from winnow.db.operations import outbox
from winnow.db.operations.outbox import Notice, NoticeKind
from winnow.domain.errors import RankingUnavailable
from winnow.domain.notifications import UNTIL_FURTHER_NOTICE, Cadence, NotificationSchedule
from winnow.domain.posts import Entry
from winnow.domain.sources import SourceKind, Visibility


class Desk:
    """Two readers and the digest job, on a clock that starts at midnight UTC on a Sunday."""

    def __init__(self, database):
        self.database, self.now = database, START

    async def do(self, query, *arguments):
        async with self.database.transaction() as tx:
            return await query(tx, *arguments)

    async def publish(self, count, prefix="word"):
        entries = [Entry(one, "", None, self.now, (one,)) for one in unrelated_texts(count, prefix)]
        source = await self.do(sources.create, SourceKind.FEED, "News", Visibility.EVERYONE)
        await self.do(posts.store, source.id, entries, self.now)
        await embed_backlog(self.recommender)

    async def choose(self, cadence=Cadence.DAILY, reader=ANN, **schedule):
        await self.do(
            readers.set_notifications,
            reader,
            NotificationSchedule(cadence=cadence, **schedule),
            self.now,
        )

    def job(self):
        """A new one each time, as after a restart."""
        return DigestJob(self.database, self.recommender, lambda: self.now)

    async def taken_at(self, hour):
        self.now = START + timedelta(hours=hour)
        return [notice for _, notice in await self.do(outbox.take_due, self.now, set(), 9)]

    async def sent_at(self, hour):
        """The posts of each digest that leaves the outbox after a run."""
        self.now = START + timedelta(hours=hour)
        await self.job().run()
        sent = []
        while notices := await self.taken_at(hour):
            for notice in notices:
                held = await self.do(cards.of_digest, notice.reader_id, notice.facts["id"])
                sent.append({card.post_id for card in held})
        return sent

    async def counts(self, *hours):
        return [len(await self.sent_at(hour)) for hour in hours]


@pytest.fixture
async def desk(database, caplog):
    desk = Desk(database)
    for reader in (ANN, BOB):
        await desk.do(readers.admit, reader, "en", START)
    async with started(database, ENCODER, clock=lambda: desk.now) as desk.recommender:
        await desk.publish(19)
        yield desk
    assert not [one for one in caplog.get_records("call") if one.exc_info]


async def test_a_digest_comes_when_asked_for_once_a_day_and_repeats_no_post(desk):
    assert await desk.sent_at(9) == []
    await desk.choose(time_zone="Asia/Kolkata", digest_hour=18)
    assert await desk.sent_at(12.49) == []
    (first,) = await desk.sent_at(12.5)
    assert await desk.counts(12.5, 13, 36) == [0, 0, 0]
    (second,), (third,) = await desk.sent_at(36.5), await desk.sent_at(60.5)
    assert [len(first), len(second), len(third), len(first | second | third)] == [7, 7, 5, 19]


async def test_with_too_few_posts_there_is_no_digest_and_none_is_used_up(desk):
    await desk.choose()
    assert await desk.counts(9, 33, 57, 81) == [1, 1, 1, 0]
    await desk.publish(4, "later")
    assert await desk.counts(105) == [0]
    await desk.publish(1, "last")
    assert await desk.counts(106) == [0]
    assert list(map(len, await desk.sent_at(129))) == [5]


async def test_a_weekly_digest_keeps_its_day(desk):
    await desk.choose(Cadence.WEEKLY, digest_weekday=1)
    assert await desk.counts(9, 33, 57, 81, 57 + 168) == [0, 0, 1, 0, 1]


async def test_two_runs_at_once_make_one_digest(desk):
    await desk.choose()
    desk.now += timedelta(hours=9)
    await asyncio.gather(desk.job().run(), desk.job().run())
    assert await desk.counts(9) == [1]


async def test_a_run_that_fails_half_way_is_made_up_for_and_spares_other_readers(
    desk, monkeypatch, caplog
):
    async def fail_for_ann(tx, notice, not_before, put=outbox.put):
        if notice.reader_id == ANN:
            raise OSError
        await put(tx, notice, not_before)

    for reader in (ANN, BOB):
        await desk.choose(reader=reader)
    with monkeypatch.context() as patch:
        patch.setattr(outbox, "put", fail_for_ann)
        assert await desk.counts(9) == [1]
    caplog.clear()
    assert await desk.do(cards.before, ANN, 10**6) is None
    assert await desk.counts(9.1, 9.2) == [1, 0]


async def test_an_outage_brings_a_late_digest_or_none_and_never_a_flood(desk):
    await desk.choose()
    assert await desk.counts(3 * 24 + 8, 3 * 24 + 12, 3 * 24 + 13) == [0, 1, 0]


@pytest.mark.parametrize("until", [START + timedelta(hours=40), UNTIL_FURTHER_NOTICE])
async def test_a_pause_skips_digests_and_saves_none_up(desk, until):
    await desk.choose(paused_until=until)
    assert await desk.counts(9, 33, 41) == [0, 0, 0]
    await desk.choose()
    assert await desk.counts(42, 57) == [0, 1]


async def test_a_digest_waits_for_the_end_of_quiet_hours_and_can_be_called_off_meanwhile(desk):
    desk.now += timedelta(hours=12)
    await desk.choose(digest_hour=23, quiet_from=22, quiet_until=8)
    assert await desk.counts(23, 31.9, 32, 47) == [0, 0, 1, 0]
    await desk.choose(Cadence.OFF)
    assert await desk.counts(56) == [0]


@pytest.mark.parametrize(
    "schedule", [{"quiet_until": 8}, {"paused_until": START + timedelta(1 / 3)}]
)
async def test_quiet_hours_and_a_pause_hold_news_back_but_not_replies(desk, schedule):
    await desk.choose(Cadence.OFF, **schedule)
    news, reply = (
        Notice(ANN, one, {}) for one in (NoticeKind.DEAD_SOURCES, NoticeKind.FEED_REPORT)
    )
    for notice in (news, reply):
        await desk.do(outbox.put, notice, START)
    assert [one for hour in (1, 2, 7) for one in await desk.taken_at(hour)] == [reply]
    assert await desk.taken_at(8) == [news]


@pytest.mark.parametrize("set_away", [readers.set_blocked_bot, readers.set_banned])
async def test_a_reader_who_is_away_gets_nothing_and_no_backlog_on_return(desk, set_away):
    await desk.choose()
    await desk.do(set_away, ANN, True)
    assert await desk.counts(9, 33) == [0, 0]
    await desk.do(set_away, ANN, False)
    assert await desk.counts(34, 57) == [0, 1]


async def test_a_reader_who_is_forgotten_midway_breaks_no_digest_and_no_notice(desk, monkeypatch):
    async def forget_meanwhile(*arguments, page=desk.recommender.page):
        picks = await page(*arguments)
        await desk.do(erasure.erase, ANN, desk.now)
        return picks

    for reader in (ANN, BOB):
        await desk.choose(reader=reader)
    monkeypatch.setattr(desk.recommender, "page", forget_meanwhile)
    assert await desk.counts(9) == [1]
    # As the postman does with a notice that Telegram has refused.
    await desk.do(outbox.put, Notice(ANN, NoticeKind.DIGEST, {"id": 1}), desk.now)
    assert await desk.taken_at(10) == []


class KilledError(BaseException):
    """Nothing in the job catches it, just as nothing catches `kill -9`."""


def spoil(desk, monkeypatch, reader, fault):
    page = desk.recommender.page

    async def spoiled(reader_id, *arguments):
        return await (fault() if reader_id == reader else page(reader_id, *arguments))

    monkeypatch.setattr(desk.recommender, "page", spoiled)


async def test_a_digest_that_kills_the_process_goes_last_and_is_given_up(desk, monkeypatch):
    async def kill():
        raise KilledError

    for reader in (ANN, BOB):
        await desk.choose(reader=reader, digest_hour=9)
    spoil(desk, monkeypatch, ANN, kill)
    for _ in range(MOST_ATTEMPTS):
        with pytest.raises(KilledError):
            await desk.sent_at(9)
    assert [notice.reader_id for notice in await desk.taken_at(9)] == [BOB]
    assert await desk.sent_at(9) == []
    monkeypatch.undo()
    assert await desk.counts(9, 33) == [0, 2]


async def test_a_digest_that_hangs_blocks_no_other(desk, monkeypatch, caplog):
    for reader in (ANN, BOB):
        await desk.choose(reader=reader, digest_hour=9)
    spoil(desk, monkeypatch, ANN, asyncio.Event().wait)
    monkeypatch.setattr("jobs.digest.HANG_SECONDS", 2)
    assert await desk.counts(9) == [1]
    assert "TimeoutError" in caplog.text
    caplog.clear()


async def test_a_digest_outlasts_an_outage_of_the_ranking(desk, monkeypatch):
    async def unavailable():
        raise RankingUnavailable

    await desk.choose(digest_hour=9)
    spoil(desk, monkeypatch, ANN, unavailable)
    monkeypatch.setattr(desk.recommender, "health", unavailable)
    for _ in range(2 * MOST_ATTEMPTS):
        with pytest.raises(RankingUnavailable):
            await desk.sent_at(9)
    monkeypatch.undo()
    assert await desk.counts(9) == [1]


async def test_a_digest_that_a_fast_clock_put_off_comes_on_the_right_day(desk):
    await desk.publish(10)
    desk.now = START + timedelta(days=2)
    await desk.choose(digest_hour=9)
    assert await desk.counts(1, 9) == [0, 1]
