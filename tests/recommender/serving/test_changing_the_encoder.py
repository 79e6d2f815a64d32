"""The two encoders differ in dimension, so comparing their vectors would raise."""

import pytest

from jobs.embed import embed_backlog
from recommender.serving.embedder import EMBEDDING_BATCH
from tests.support.factories import logs
from tests.support.factories.logs import START, running, started
from tests.support.topic_encoder import TopicEncoder
from winnow.db.content import posts
from winnow.db.interactions import events
from winnow.domain.errors import WinnowError
from winnow.domain.events import Action, Event
from winnow.domain.models import GateOutcome
from winnow.domain.posts import Entry

POSTS = EMBEDDING_BATCH + 16
LATEST = POSTS + 1


class Watched(TopicEncoder):
    def __init__(self, name, dimension):
        super().__init__(name=name, dimension=dimension)
        self.embedded, self.asked = [], []

    def documents(self, texts):
        self.embedded += texts
        return super().documents(texts)

    def phrases(self, texts):
        self.asked += texts
        return super().documents(texts)


@pytest.fixture
async def old(database):
    encoder = Watched("old", 32)
    await logs.store(
        database,
        logs.interactions(logs.tosses_a_coin, readers=2, days=2, posts=POSTS),
    )
    async with running(database, encoder):
        encoder.embedded.clear()
    return encoder


@pytest.fixture
def new():
    return Watched("new", 48)


@pytest.fixture(autouse=True)
def no_source_fails(caplog):
    yield
    assert not [record for record in caplog.get_records("call") if record.exc_info]


async def serving(recommender, *encoders):
    """The names of those that a reader's phrase is put to."""
    for encoder in encoders:
        encoder.asked.clear()
    assert await recommender.next(1)
    await recommender.count_matches(1, [f"phrase{len(encoders[-1].embedded)}"])
    return [encoder.name for encoder in encoders if encoder.asked]


async def publish_for_reader_one(database):
    async with database.transaction() as tx:
        await posts.store(tx, 1, [Entry("Comet", "comet orbit", None, START, ("comet",))], START)
        await events.append(tx, [Event(1, START, Action.ADD_INTEREST, text="comet")])


async def test_the_former_encoder_serves_until_the_new_one_has_every_post(database, old, new):
    async with started(database, new, former=[old]) as recommender:
        assert ((await recommender.health()).backlog, (await recommender.health()).reembedding) == (
            0,
            POSTS,
        )
        assert await recommender.embed_batch() == EMBEDDING_BATCH
        assert await serving(recommender, old, new) == ["old"]

        await publish_for_reader_one(database)
        assert await recommender.embed_batch() == 1
        assert old.embedded == ["Comet\ncomet orbit"]
        assert (await recommender.next(1)).post_id == LATEST

        while await recommender.embed_batch():
            assert await serving(recommender, old, new) == ["old"]
        assert await serving(recommender, old, new) == ["new"]
        assert (await recommender.next(1)).post_id == LATEST
        oldest = await recommender.count_matches(1, ["post1"])
        assert oldest != [0], "the last batch is in the window too"
        assert (await recommender.health()).reembedding == 0


async def test_a_restart_resumes_and_in_the_end_needs_the_former_encoder_no_more(
    database, old, new, caplog
):
    async with started(database, new, former=[old]) as recommender:
        await recommender.embed_batch()
    async with started(database, new, former=[old]) as recommender:
        assert await serving(recommender, old, new) == ["old"]
        assert (await recommender.health()).reembedding == POSTS - EMBEDDING_BATCH
        await embed_backlog(recommender)
    assert len(new.embedded) == len(set(new.embedded)) == POSTS
    async with started(database, new) as recommender:
        assert await serving(recommender, old, new) == ["new"]
    assert "no longer loads" not in caplog.text


async def test_a_former_encoder_that_no_longer_loads_only_shortens_the_feed(
    database, old, new, caplog
):
    async with started(database, new) as recommender:
        assert "old no longer loads" in caplog.text
        assert await recommender.next(1) is None
        assert await recommender.embed_batch() == EMBEDDING_BATCH
        assert await serving(recommender, old, new) == ["new"]


async def test_training_refuses_until_the_switch(database, old, new):
    async with started(database, new, former=[old]) as recommender:
        await recommender.embed_batch()
        with pytest.raises(WinnowError, match="Train once new has embedded every post"):
            await logs.retrain(database, encoder=new)
        await embed_backlog(recommender)
    trial = (await logs.retrain(database, encoder=new)).trial
    assert (trial.outcome, trial.examples) == (
        GateOutcome.TOO_LITTLE_DATA,
        4 * logs.SHOWN_TOGETHER,
    )
