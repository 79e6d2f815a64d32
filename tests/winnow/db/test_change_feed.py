from datetime import UTC, datetime, timedelta

import pytest

from recommender.serving.model_store import LoadedModel
from recommender.serving.resources import Executors, LiveWindowConfig, ServingResources
from recommender.serving.state_sync import StateSync
from tests.support.factories.logs import running
from tests.support.topic_encoder import TopicEncoder
from winnow.db import change_feed
from winnow.db.accounts import readers
from winnow.db.content import channels, posts, sources, vectors
from winnow.db.interactions import events
from winnow.domain.events import Action, Event
from winnow.domain.posts import Entry
from winnow.domain.sources import Visibility

NOW = datetime.now(UTC) - timedelta(hours=1)


@pytest.fixture
async def reader(database):
    async with database.transaction() as tx:
        return (await readers.admit(tx, 1, "en", NOW)).id


@pytest.fixture
async def source_id(database):
    async with database.transaction() as tx:
        channel = await channels.create(tx, -100, "Sky", 1)
        await sources.set_audience(tx, channel.source_id, Visibility.EVERYONE)
    return channel.source_id


async def publish(database, source_id, title, encoder=None):
    async with database.transaction() as tx:
        await posts.store(tx, source_id, [Entry(title, "", keys=("the post",))], NOW)
    async with running(database, encoder or TopicEncoder()):
        pass


async def new_mirror(database, encoder=None):
    encoder = encoder or TopicEncoder()
    async with database.transaction() as tx:
        encoder_id = await vectors.encoder_id(tx, encoder.name)
    threads = Executors(None, None, None)  # The loop's own.
    resources = ServingResources(
        database, None, LiveWindowConfig(100, timedelta.max), lambda: NOW, None, threads
    )
    sync = StateSync(resources, encoder_id, encoder.dimension, LoadedModel())
    await sync.load()
    return sync


async def visible(sync, reader_id):
    reader = (await sync.readers([reader_id]))[reader_id]
    may_see = sync.state.seen_with(sync.state.private_sources_of(reader))
    return [post.title for row, post in sync.state.catalogue.posts.items() if may_see[row]]


async def test_a_transaction_that_commits_late_is_seen_once(database, reader):
    async with database.snapshot() as tx:
        moment = (await change_feed.live_window(tx, 1, 10)).until

    async def news():
        nonlocal moment
        async with database.snapshot() as tx:
            found = await change_feed.since(tx, 1, moment)
        moment = found.until
        return [event.text for event in found.events]

    async with database.transaction() as slow:
        await events.append(slow, [Event(reader, NOW, Action.ADD_INTEREST, text="slow")])
        async with database.transaction() as quick:
            await events.append(quick, [Event(reader, NOW, Action.ADD_INTEREST, text="quick")])
        assert await news() == ["quick"]
        assert await news() == []
    assert await news() == ["slow"]
    assert await news() == []


async def test_the_mirror_follows_an_edit(database, source_id, reader):
    sync = await new_mirror(database)
    for title in ("Comet spotted", "Volcano erupts"):
        await publish(database, source_id, title)
        assert await visible(sync, reader) == [title]


async def test_the_mirror_follows_a_change_of_audience(database, source_id, reader):
    await publish(database, source_id, "Comet spotted")
    sync = await new_mirror(database)
    async with database.transaction() as tx:
        await sources.set_audience(tx, source_id, Visibility.SUBSCRIBERS)
    assert await visible(sync, reader) == []
    async with database.transaction() as tx:
        await events.append(tx, [Event(reader, NOW, Action.SUBSCRIBE, source_id=source_id)])
    assert await visible(sync, reader) == ["Comet spotted"]


async def test_an_erased_channel_is_hidden_at_once_and_then_forgotten(database, source_id, reader):
    await publish(database, source_id, "Comet spotted")
    sync = await new_mirror(database)
    assert await visible(sync, reader) == ["Comet spotted"]
    async with database.transaction() as tx:
        await channels.erase(tx, source_id)
    assert await visible(sync, reader) == []
    assert sync.is_due_for_reload
    assert len((await new_mirror(database)).state.catalogue) == 0


async def test_the_vectors_of_two_encoders_are_never_mixed(database, source_id, reader):
    narrow = TopicEncoder(name="narrow", dimension=32)
    sync, other = await new_mirror(database), await new_mirror(database, narrow)
    await publish(database, source_id, "Comet spotted")
    assert await visible(other, reader) == []
    assert await visible(await new_mirror(database, narrow), reader) == []
    await publish(database, source_id, "Comet spotted", narrow)
    assert await visible(other, reader) == await visible(sync, reader) == ["Comet spotted"]
