from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from jobs.prune import prune
from tests.support.web_server import rss
from winnow.db import tables
from winnow.db.accounts import readers
from winnow.db.content import posts, sources
from winnow.db.interactions import events
from winnow.domain.events import Action, Event
from winnow.domain.sources import SourceKind, Visibility
from winnow.ingest.parse.feeds import parse_feed

NOW = datetime(2026, 3, 20, 12, tzinfo=UTC)
A = {"title": "A", "link": "https://a.test/a", "guid": "a"}
B = {"title": "B", "link": "https://a.test/b", "guid": "b"}


@pytest.fixture
async def poll(database):
    async with database.transaction() as tx:
        source = await sources.create(tx, SourceKind.FEED, "News", Visibility.EVERYONE)

    async def poll(*items, now=NOW):
        entries = parse_feed(rss("News", items), now=now).entries
        async with database.transaction() as tx:
            return await posts.store(tx, source.id, entries, now)

    return poll


async def stored(database, column="title"):
    async with database.transaction() as tx:
        return list(await tx.scalars(sa.select(tables.posts.c[column]).order_by(tables.posts.c.id)))


@pytest.mark.parametrize(
    ("polls", "titles"),
    [
        ([[A], [A | {"guid": "renewed"}]], ["A"]),
        ([[A, A | {"guid": "renewed"}]], ["A"]),
        ([[A, B | {"guid": "a"}]], ["A", "B"]),
        ([[A], [B | {"guid": "a"}]], ["A", "B"]),
        ([[A, B], [B], [A, B]], ["A", "B"]),
        ([[A], [A | {"link": "https://a.test/a?utm_source=x"}]], ["A"]),
        ([[A], [A | {"title": "A, corrected"}]], ["A, corrected"]),
        ([[], []], []),
    ],
)
async def test_each_post_is_stored_once(database, poll, polls, titles):
    for items in polls:
        await poll(*items)
    assert await stored(database) == titles


@pytest.mark.parametrize("date", [None, datetime(2099, 1, 1, tzinfo=UTC)])
async def test_without_a_believable_date_the_first_sighting_stands(database, poll, date):
    await poll(A | {"pubDate": date})
    await poll(A | {"pubDate": date, "description": "Edited"}, now=NOW + timedelta(days=1))
    assert await stored(database, "published_at") == [NOW]


async def test_a_pruned_post_does_not_come_back(database, poll):
    later = NOW + timedelta(days=100)
    await poll(A)
    await poll(A, B, now=later)
    await prune(database, later, timedelta(days=90), live_posts=1)
    assert await stored(database) == ["B"]

    again = await poll(A | {"description": "Edited"}, B, now=later)
    assert (again.new, again.post_ids[0]) == (0, None)
    assert await stored(database) == ["B"]


async def test_pruning_spares_answered_and_live_posts(database, poll):
    names = ["liked", "only shown", "unseen", "live"]
    items = [
        {"title": name, "guid": name, "pubDate": NOW - timedelta(days=9 - age)}
        for age, name in enumerate(names)
    ]
    liked, shown, *_ = (await poll(*items)).post_ids
    async with database.transaction() as tx:
        reader = await readers.admit(tx, 1, "en", NOW)
        log = [
            Event(reader.id, NOW, Action.LIKE, liked),
            Event(reader.id, NOW, Action.SHOWN, shown),
        ]
        await events.append(tx, log)

    await prune(database, NOW + timedelta(days=89), timedelta(days=90), live_posts=1)
    assert await stored(database) == names
    await prune(database, NOW + timedelta(days=91), timedelta(days=90), live_posts=1)
    assert await stored(database) == ["liked", "live"]


@pytest.mark.parametrize("action", [Action.SAVE, Action.REPORT, Action.FOLLOW, Action.MUTE])
async def test_pruning_spares_what_was_done_from_a_card(database, poll, action):
    later = NOW + timedelta(days=100)
    (post_id,) = (await poll(A)).post_ids
    await poll(B, now=later)
    (source_id, _) = await stored(database, "source_id")
    async with database.transaction() as tx:
        reader = await readers.admit(tx, 1, "en", NOW)
        about = source_id if action in (Action.FOLLOW, Action.MUTE) else None
        event = Event(reader.id, NOW, action, post_id, about)
        await events.append(tx, [event])
    await prune(database, later, timedelta(days=90), live_posts=1)
    async with database.transaction() as tx:
        assert await events.read(tx) == [event]
