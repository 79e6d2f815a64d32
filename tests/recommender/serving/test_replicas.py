"""Two replicas on one database, each of which hears of a change only through it."""

from itertools import cycle

import pytest

from tests.support.factories import logs
from tests.support.factories.logs import DAY, START, running
from tests.support.replicas import about, link, log, publish, replica
from winnow.db import tables
from winnow.db.accounts import erasure
from winnow.domain.events import Action
from winnow.domain.explanations import DropReason
from winnow.domain.sources import Visibility

ANN = 1


@pytest.fixture
async def both(topical):
    async with replica(topical) as first, replica(topical) as second:
        for one in (first, second):
            await one.next(ANN)
        yield first, second


async def page(recommender, count=5):
    return [pick.post_id for pick in await recommender.page(ANN, count, None)]


async def test_no_card_comes_twice_whichever_replica_answers(topical, both):
    shown = []
    for _, one in zip(range(30), cycle(both), strict=False):
        shown.append((await one.next(ANN)).post_id)
        await log(topical, ANN, Action.SHOWN, shown[-1])
    assert len(set(shown)) == 30


async def test_a_changed_rating_counts_at_once_on_both(topical, both):
    soup = about("cooking")
    for action, is_wanted in ((Action.LIKE, True), (Action.DISLIKE, False), (Action.LIKE, True)):
        for post in soup[:3]:
            await log(topical, ANN, action, post)
        assert [(await page(one))[0] in soup for one in both] == [is_wanted] * 2


async def test_a_mute_and_its_lifting_count_at_once_on_both(topical, both):
    football = set(about("football"))
    await log(topical, ANN, Action.ADD_INTEREST, text="penalty")
    for action, is_shown in ((Action.ADD_EXCLUSION, False), (Action.DROP_EXCLUSION, True)):
        await log(topical, ANN, action, text="football")
        assert [bool(football & set(await page(one))) for one in both] == [is_shown] * 2


async def test_an_erasure_counts_at_once_on_both(topical, both):
    text = "zebras escaped this morning"
    source, (post,) = await publish(topical, [text], Visibility.SUBSCRIBERS)
    await log(topical, ANN, Action.SUBSCRIBE, source_id=source)
    await log(topical, ANN, Action.ADD_INTEREST, text="zebras")
    assert await both[0].embed_batch() == 1
    assert [(await one.next(ANN)).post_id for one in both] == [post, post]

    async with topical.transaction() as tx:
        assert await tx.scalar(tables.phrase_vectors.select())
        await erasure.erase(tx, ANN, START)
    for one in both:
        assert (await one.next(ANN)).interest is None
        assert (await one.explain(ANN, link(text))).reason is DropReason.UNKNOWN
        before = (await one.health()).live_posts
        await one.refresh()
        assert (await one.health()).live_posts == before - 1
    async with topical.transaction() as tx:
        assert not await tx.scalar(tables.phrase_vectors.select())


async def test_networks_that_missed_every_other_tap_rank_as_a_new_replica_does(trained):
    async def places(recommender):
        return [pick.post_id for pick in await recommender.page(ANN, 3, None)]

    later = {"clock": lambda: START + 9 * DAY}
    actions = [Action.LIKE, Action.DISLIKE, Action.SKIP]
    async with (
        replica(trained, logs.ENCODER, **later) as first,
        replica(trained, logs.ENCODER, **later) as second,
    ):
        shown = []
        for action, one in zip(actions * 2, cycle([first, second]), strict=False):
            shown.append((await one.next(ANN)).post_id)
            await log(trained, ANN, action, shown[-1])
        await log(trained, ANN, Action.DISLIKE, shown[0])
        async with running(trained, **later) as new:
            assert await places(first) == await places(second) == await places(new)
    assert len(set(shown)) == len(shown)
