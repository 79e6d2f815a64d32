"""New models, broken models and broken posts, none of which may stop the feed."""

import asyncio
import threading

import numpy as np
import pytest

from jobs.embed import embed_backlog
from recommender.nn.argus.head import ArgusHead
from recommender.pipeline.model_bundle import ModelBundle
from tests.support.factories import logs
from tests.support.factories.logs import running, started
from tests.support.factories.world import unrelated_texts
from tests.support.replicas import log, publish, replica
from tests.support.topic_encoder import TopicEncoder
from winnow.db import tables
from winnow.db.trained import models
from winnow.domain.errors import WinnowError
from winnow.domain.events import Action


async def set_aside(database, is_aside):
    async with database.transaction() as tx:
        await models.set_rolled_back(tx, 1, is_aside)


async def test_requests_are_answered_while_a_new_model_is_indexed(trained, monkeypatch):
    began, may_go_on, index = threading.Event(), threading.Event(), ModelBundle.index

    def slowly(*arguments):
        began.set()
        assert may_go_on.wait(60)
        index(*arguments)

    await set_aside(trained, True)
    async with replica(trained, logs.ENCODER) as worker:
        monkeypatch.setattr(ModelBundle, "index", slowly)
        await set_aside(trained, False)
        adopting = asyncio.create_task(worker.refresh())
        assert await asyncio.to_thread(began.wait, 60)
        try:
            before = await worker.next(1)
            await log(trained, 1, Action.LIKE, before.post_id)
        finally:
            may_go_on.set()
        await adopting
        after = await worker.next(1)
    assert (before.model, after.model) == ("untrained", "model 1")
    assert before.post_id != after.post_id


@pytest.mark.parametrize("column", [tables.models.c.artefact, tables.networks.c.final])
async def test_a_model_that_cannot_be_loaded_is_named_and_blocks_nothing(trained, column, caplog):
    async with trained.transaction() as tx:
        await tx.execute(column.table.update().values({column: b"damaged"}))
    async with started(trained) as recommender:
        assert "Model 1 cannot be loaded" in caplog.text
        _, (post,) = await publish(trained, ["zebras escaped"])
        assert await recommender.embed_batch() == 1
        with pytest.raises(WinnowError, match=r"Model 1 cannot be loaded.*/rollback"):
            await recommender.refresh()
        assert (await recommender.search(1, "zebras"))[0] == post
        assert (await recommender.next(1)).model == "untrained"
        await set_aside(trained, True)
        await recommender.refresh()


async def test_the_untrained_ranker_answers_for_a_model_that_throws(trained, monkeypatch, caplog):
    async with running(trained) as recommender:
        with monkeypatch.context() as patch:
            patch.setattr(ArgusHead, "logits", lambda *_: 1 / 0)
            picks = await asyncio.gather(recommender.next(1), recommender.next(2))
            picks += await recommender.page(3, 2, None)
        assert [pick.model for pick in picks] == ["fallback"] * 4
        assert "Ranking with model 1 failed" in caplog.text
        assert (await recommender.next(1)).model == "model 1"


class Picky(TopicEncoder):
    is_broken = False

    def documents(self, texts):
        if self.is_broken or any("poison" in text for text in texts):
            raise RuntimeError("cannot encode")
        vectors = super().documents(texts)
        vectors[["void" in text for text in texts]] = np.nan
        return vectors


async def test_posts_that_the_encoder_fails_on_hold_up_no_others(database, caplog):
    texts = unrelated_texts(9)
    _, ids = await publish(database, [*texts[:4], "poison ivy", *texts[4:], "void space"])
    async with running(database, Picky()) as recommender:
        assert (await recommender.health()).backlog == 0
        assert await recommender.search(1, texts[4]) == [ids[5]]
        assert len(await recommender.page(1, 9, None)) == 9
    assert [record.args[0] for record in caplog.records] == [ids[4], ids[-1]]


async def test_no_post_is_given_up_when_the_encoder_itself_is_broken(database):
    encoder = Picky()
    await publish(database, unrelated_texts(4))
    async with started(database, encoder) as recommender:
        encoder.is_broken = True
        with pytest.raises(RuntimeError):
            await recommender.embed_batch()
        assert (await recommender.health()).backlog == 4
        encoder.is_broken = False
        await embed_backlog(recommender)
        assert (await recommender.health()).live_posts == 4
