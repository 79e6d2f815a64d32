from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from tests.support.web_server import rss
from winnow.db import tables
from winnow.db.accounts import readers
from winnow.db.content import posts, sources
from winnow.db.database import connect
from winnow.db.interactions import events
from winnow.domain.errors import WinnowError
from winnow.domain.events import Action, Event
from winnow.domain.posts import Entry
from winnow.domain.sources import SourceKind, Visibility
from winnow.ingest.dataset import Dataset, EventRecord, PostRecord, ReaderRecord, read_dataset
from winnow.ingest.parse.feeds import parse_feed
from winnow.services.exporting import export_dataset
from winnow.services.importing import import_dataset, import_feed

NOW = datetime(2026, 3, 20, 12, 0, 0, 123_457, tzinfo=UTC)
THEN = datetime(2019, 11, 1, tzinfo=UTC)
DAY = timedelta(days=1)


def dataset(topic="Comets", newest=THEN):
    return Dataset(
        [
            PostRecord("1", "Science", f"{topic} one", "a\nb", newest - DAY, "https://a.test/1"),
            PostRecord("2", "Наука", f"{topic} <два> & co", "", newest),
        ],
        [
            EventRecord("ann", "1", newest - DAY, Action.SKIP, "r1"),
            EventRecord("ann", "1", newest, Action.LIKE),
        ],
        [ReaderRecord("ann", "космос, игры (инди, RPG), без политики")],
    )


async def load(database, content, now=NOW, shift_to_now=False):
    store = import_dataset if isinstance(content, Dataset) else import_feed
    async with database.transaction() as tx:
        done = await store(tx, content, now, shift_to_now=shift_to_now)
    return done.new_posts, done.new_events


async def dates(database):
    async with database.transaction() as tx:
        return sorted(await tx.scalars(sa.select(tables.posts.c.published_at)))


async def export(database, folder):
    async with database.snapshot() as tx:
        await export_dataset(tx, folder)
    return read_dataset(folder)


@pytest.mark.parametrize("shift_to_now", [False, True])
async def test_importing_twice_changes_nothing(database, shift_to_now):
    assert await load(database, dataset(), NOW, shift_to_now) == (2, 5)
    before = await dates(database)
    assert await load(database, dataset(), NOW + DAY / 2, shift_to_now) == (0, 0)
    assert await load(database, dataset(), NOW + 9 * DAY) == (0, 0)
    assert await dates(database) == before


async def test_a_shift_can_be_added_later(database):
    await load(database, dataset())
    for now in (NOW, NOW + 200 * DAY):
        assert await load(database, dataset(), now, shift_to_now=True) == (0, 0)
        assert await dates(database) == [now - DAY, now]


async def test_sets_that_reuse_ids_keep_their_own_posts_readers_and_shifts(database):
    assert await load(database, dataset("Comets"), shift_to_now=True) == (2, 5)
    assert await load(database, dataset("Bread")) == (2, 5)
    assert await dates(database) == [THEN - DAY, THEN, NOW - DAY, NOW]


async def test_a_shift_never_moves_a_post_into_the_future(database):
    def feed(*items):
        return parse_feed(rss("News", items), now=NOW)

    old = [{"title": "Old", "pubDate": THEN}, {"title": "Undated"}]
    await load(database, feed(*old))
    await load(database, feed(*old), shift_to_now=True)
    assert await dates(database) == [NOW, NOW]
    assert await load(database, feed(*old, {"title": "New", "pubDate": THEN + DAY})) == (1, 0)
    assert await dates(database) == [NOW - DAY, NOW - DAY, NOW]


async def test_an_export_imports_as_the_same_data(database, new_database_url, tmp_path):
    await load(database, dataset())
    first = await export(database, tmp_path / "first")
    assert (first.posts, first.events) == (
        dataset().posts,
        [
            replace(event, reader="1", context=context)
            for event, context in zip(dataset().events, ["feed", "search"], strict=True)
        ],
    )
    async with connect(await new_database_url()) as other:
        assert await load(other, first) == (2, 5)
        assert await export(other, tmp_path / "second") == first


@pytest.mark.parametrize(
    ("kind", "audience"),
    [(SourceKind.FEED, Visibility.SUBSCRIBERS), (SourceKind.CHANNEL, Visibility.EVERYONE)],
)
async def test_private_and_channel_posts_never_leave(database, tmp_path, kind, audience):
    async with database.transaction() as tx:
        source = await sources.create(tx, kind, "Secret", audience)
        stored = await posts.store(tx, source.id, [Entry("Secret", "", keys=("1",))], NOW)
        reader = await readers.admit(tx, 987_654_321, "en", NOW)
        await events.append(tx, [Event(reader.id, NOW, Action.LIKE, stored.post_ids[0])])
    assert await export(database, tmp_path) == Dataset([], [], [ReaderRecord(str(reader.id))])


async def test_an_export_overwrites_nothing(database, tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(WinnowError, match="is not empty"):
        await export(database, tmp_path)
    with pytest.raises(WinnowError, match="Cannot write"):
        await export(database, tmp_path / "notes")
