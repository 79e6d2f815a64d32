import asyncio

import pytest
import sqlalchemy as sa

from recommender.nn.layers.kv_cache import IncrementalEncoder
from recommender.pipeline.policy import FeedPolicy
from recommender.serving.batcher import LARGEST_BATCH, LONGEST_QUEUE, Batcher
from tests.support.factories.catalogues import ENCODER
from tests.support.factories.logs import DAY, START, running
from tests.support.replicas import READERS, log
from winnow.db import change_feed
from winnow.domain.errors import RankingUnavailable
from winnow.domain.events import Action


class Doubler:
    """It answers once its gate is open, and a whole batch fails on a question that is an error."""

    def __init__(self):
        self.batches, self.gate = [], asyncio.Event()
        self.batcher = Batcher(self._answer)

    async def submit(self, *questions):
        """Returns when they are queued or under way."""
        tasks = [asyncio.create_task(self.batcher.submit(one)) for one in questions]
        for _ in range(2):
            await asyncio.sleep(0)
        return tasks

    async def results(self, tasks):
        self.gate.set()
        return await asyncio.gather(*tasks, return_exceptions=True)

    async def _answer(self, batch):
        self.batches.append([question for question, _ in batch])
        await self.gate.wait()
        for question, future in batch:
            if isinstance(question, Exception):
                raise question
            future.set_result(2 * question)


async def test_what_arrives_during_one_batch_is_the_next():
    doubler = Doubler()
    tasks = await doubler.submit(0) + await doubler.submit(*range(1, LARGEST_BATCH + 3))
    assert await doubler.results(tasks) == [2 * n for n in range(LARGEST_BATCH + 3)]
    assert list(map(len, doubler.batches)) == [1, LARGEST_BATCH, 2]


async def test_a_full_queue_refuses_until_it_has_drained():
    doubler = Doubler()
    tasks = await doubler.submit(1) + await doubler.submit(*[1] * LONGEST_QUEUE)
    with pytest.raises(RankingUnavailable, match="waiting to be ranked"):
        await doubler.batcher.submit(1)
    assert set(await doubler.results(tasks)) == {2}
    assert await doubler.batcher.submit(2) == 4


async def test_a_cancelled_request_harms_no_other_and_is_dropped_if_it_still_waits():
    doubler = Doubler()
    tasks = await doubler.submit(1, 2) + await doubler.submit(3, 4)
    for task in tasks[::2]:
        task.cancel()
    await asyncio.wait(tasks[::2])
    assert await doubler.results(tasks[1::2]) == [4, 8]
    assert doubler.batches == [[1, 2], [4]]


async def test_a_question_that_breaks_its_batch_fails_alone():
    doubler, poison = Doubler(), ValueError()
    assert await doubler.results(await doubler.submit(1, poison, 3)) == [2, poison, 6]


async def test_an_outage_fails_a_batch_without_a_try_for_each():
    doubler, outage = Doubler(), ConnectionRefusedError()
    assert await doubler.results(await doubler.submit(outage, 2)) == [outage, outage]
    assert len(doubler.batches) == 1


def spy(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)

    def watched(*arguments):
        calls.append(arguments)
        return original(*arguments)

    monkeypatch.setattr(owner, name, watched)
    return calls


async def test_a_batch_reads_the_log_once_and_passes_each_transformer_once(trained, monkeypatch):
    def later():
        return START + 9 * DAY

    async with running(trained, clock=later) as batched, running(trained, clock=later) as single:
        for reader in READERS:
            await single.next(reader)
            await log(trained, reader, Action.LIKE, (await batched.next(reader)).post_id)
        expected = [await single.next(reader) for reader in READERS]

        reads = spy(monkeypatch, change_feed, "since")
        passes = spy(monkeypatch, IncrementalEncoder, "_read")
        assert await asyncio.gather(*map(batched.next, READERS)) == expected
    assert len(reads) == 1
    assert [len(batch) for _, batch, _ in passes] == [len(READERS)] * 2, "ARGUS and Phoenix"


async def test_readers_whose_requests_fail_harm_no_other_in_their_batch(topical, monkeypatch):
    pick = FeedPolicy.pick
    monkeypatch.setattr(
        FeedPolicy, "pick", lambda me, one: 1 / (one.reader.id - 2) and pick(me, one)
    )
    async with running(topical, ENCODER) as recommender:
        first, unranked, unloaded, last = await asyncio.gather(
            *map(recommender.next, (1, 2, 2**70, 3)), return_exceptions=True
        )
    assert isinstance(unranked, ZeroDivisionError)
    assert isinstance(unloaded, sa.exc.DBAPIError)
    assert (first.model, last.model) == ("untrained", "untrained")
