"""From training to a card, on a real database."""

from dataclasses import replace

import pytest
import sqlalchemy as sa

from jobs.embed import embed_backlog
from recommender.nn.argus.head import ArgusHead
from recommender.nn.network_set import NetworkSet
from recommender.nn.tuned_encoder import TunedEncoder
from recommender.serving.embedder import EMBEDDING_BATCH
from recommender.training import forward_selection, trainer
from tests.support.factories import clustered_readers, logs
from tests.support.factories.logs import DAY, START, retrain, running, started
from winnow.db import tables
from winnow.db.content import posts
from winnow.db.database import connect
from winnow.db.interactions import events
from winnow.db.trained import models
from winnow.domain.events import Action, Event
from winnow.domain.models import GateOutcome, GateResult, feature_names, retriever_names
from winnow.domain.posts import Entry

POSTS = 120
LOG = clustered_readers.interactions(topical=False, days=11, posts=POSTS)
EARLIER = LOG.before(START + 8 * DAY)
READER = 1


def admitting(*chosen):
    return lambda names, *_: {
        name: GateResult(GateOutcome.PROMOTED if name in chosen else GateOutcome.NOT_BETTER, 0)
        for name in names
    }


@pytest.fixture(scope="module", autouse=True)
def fixed_admissions():
    """So few posts all fit into the pool, where no source could earn a place."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trainer, "SERVED_NETWORKS", ("argus", "mind", "elsa", "beeformer"))
        patch.setattr(trainer, "RETRIEVERS", ("mind", "elsa", "beeformer"))
        patch.setattr(forward_selection, "as_features", admitting("argus", "elsa"))
        patch.setattr(forward_selection, "as_sources", admitting("beeformer"))
        yield


async def promote(new_database_url, name, config):
    """Leaves a database to be copied, in which model 1 was promoted."""
    async with connect(await new_database_url(name=name)) as database:
        await logs.store(database, EARLIER)
        async with running(database):
            assert (await retrain(database, config)).trial.outcome is GateOutcome.PROMOTED
    return name


@pytest.fixture(scope="module")
async def head_template(new_database_url):
    return await promote(new_database_url, "with_networks", clustered_readers.TINY)


@pytest.fixture(scope="module")
async def tuned_template(new_database_url, tiny_transformer):
    config = replace(clustered_readers.TINY, tuned_encoder=tiny_transformer)
    return await promote(new_database_url, "with_tuned_encoder", config)


@pytest.fixture
async def trained(new_database_url, head_template):
    async with connect(await new_database_url(head_template)) as database:
        yield database


@pytest.fixture
async def tuned(new_database_url, tuned_template):
    async with connect(await new_database_url(tuned_template)) as database:
        yield database


async def read(database, *columns):
    async with database.transaction() as tx:
        return (await tx.execute(sa.select(*columns).order_by(columns[0]))).all()


async def log(database, new):
    async with database.transaction() as tx:
        await events.append(tx, new)


async def roll_back(database, model):
    async with database.transaction() as tx:
        await models.set_rolled_back(tx, model, True)


async def test_a_checkpoint_is_stored_with_its_admissions(trained):
    async with trained.transaction() as tx:
        (version,) = await models.versions(tx, logs.ENCODER.name)
    assert version.is_serving
    assert sorted(feature_names(version.networks)) == ["argus", "elsa"]
    assert retriever_names(version.networks) == ["beeformer"]
    (artefacts,) = await read(trained, *tables.networks.c["early", "final"])
    early, final = (list(NetworkSet.from_bytes(one).networks) for one in artefacts)
    assert (early, final) == (["argus", "elsa"], ["argus", "elsa", "beeformer"])


async def test_the_networks_propose_and_rank_until_they_are_rolled_back(trained, monkeypatch):
    async with running(trained) as recommender:
        picks = {reader: await recommender.next(reader) for reader in range(1, 25)}
        assert {(one.model, one.candidate_source) for one in picks.values()} == {
            ("model 1", "beeformer")
        }
        assert (
            sum(clustered_readers.is_own(reader, one.post_id) for reader, one in picks.items())
            >= 18
        )

        judge, judged = ArgusHead.logits, []

        def watch(network, candidates, reader):
            judged.append(candidates.shape[1])
            return judge(network, candidates, reader)

        monkeypatch.setattr(ArgusHead, "logits", watch)
        await recommender.next(READER)
        assert len(judged) == 1, "only the final ranker asks, and only once"

        await roll_back(trained, 1)
        await recommender.refresh()
        pick = await recommender.next(READER)
        assert (pick.model, len(judged)) == ("untrained", 1)
        assert pick.candidate_source != "beeformer"


@pytest.mark.parametrize(
    ("days", "keep", "layers", "checkpoint"),
    [(6, True, 1, 1), (7, True, 1, 2), (6, False, 1, 2), (6, True, 2, 2)],
    ids=["kept", "a week old", "not asked to keep", "another config"],
)
async def test_networks_are_kept_for_a_week(trained, days, keep, layers, checkpoint):
    await log(trained, LOG.events[len(EARLIER.events) :])
    config = replace(
        clustered_readers.TINY, size=replace(clustered_readers.TINY.size, layers=layers)
    )
    version = await retrain(trained, config, START + days * DAY, keep_networks=keep)
    assert version.trial.incumbent > 0.7, "the serving model is judged with its own networks"
    assert await read(trained, *tables.models.c["id", "networks_id"]) == [(1, 1), (2, checkpoint)]

    await roll_back(trained, 2)
    async with running(trained) as recommender:
        pick = await recommender.next(READER)
    assert (pick.model, pick.candidate_source) == ("model 1", "beeformer")


async def second_vectors(database):
    rows = await read(database, *tables.tuned_vectors.c["post_id", "vector"])
    return {post: str(vector) for post, vector in rows}


async def test_a_tuned_encoder_serves_once_every_post_has_its_vector(tuned, monkeypatch):
    def too_slow(*_):
        raise AssertionError("a stored vector was computed again")

    monkeypatch.setattr(TunedEncoder, "post_vectors", too_slow)
    async with started(tuned) as recommender:
        assert await recommender.embed_batch() == EMBEDDING_BATCH
        await recommender.refresh()
        assert (await recommender.health()).reembedding == POSTS - EMBEDDING_BATCH
        assert (await recommender.next(READER)).model == "untrained"

    async with started(tuned) as recommender:
        assert (await recommender.next(READER)).model == "untrained"
        batches = []
        await embed_backlog(recommender, batches.append)
        assert batches == [POSTS - EMBEDDING_BATCH]
        pick = await recommender.next(READER)
        assert (pick.model, pick.candidate_source) == ("model 1", "beeformer")

        before = await second_vectors(tuned)
        entries = [Entry(key, "word1 word2", None, START, (key,)) for key in ("Post3", "New")]
        async with tuned.transaction() as tx:
            assert (await posts.store(tx, 1, entries, START)).post_ids == [3, POSTS + 1]
        assert await recommender.embed_batch() == 2
        after = await second_vectors(tuned)
        assert [post for post in after if after[post] != before.get(post)] == [3, POSTS + 1]
        await log(tuned, [Event(READER, START + 9 * DAY, Action.LIKE, POSTS + 1)])
        await recommender.refresh()
        assert (await recommender.next(READER)).candidate_source == "beeformer"


async def test_a_tuned_encoder_that_is_rolled_back_while_it_waits_embeds_no_more(tuned):
    async with started(tuned) as recommender:
        await recommender.embed_batch()
        await roll_back(tuned, 1)
        await embed_backlog(recommender)
        assert (await recommender.health()).reembedding == 0
        assert (await recommender.next(READER)).model == "untrained"
    assert len(await second_vectors(tuned)) == EMBEDDING_BATCH
