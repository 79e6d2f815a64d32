"""What a reader gets depends on no cache, no other reader's private posts and no banned account."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from recommender.context.context import RankingContext
from recommender.context.user_models import build_user_models
from recommender.ranking.features import LiveFeatures
from recommender.serving.training_data import read_interactions
from recommender.state.interaction_log import impressions, walk
from tests.support.factories import logs
from tests.support.factories.catalogues import ENCODER, topical_texts
from tests.support.factories.logs import DAY, START, running
from tests.support.factories.world import ANN, BOB, PRIVATE, World, unrelated_texts
from tests.support.replicas import log, publish, topical_catalogue
from winnow.db.accounts import erasure, examples, readers
from winnow.db.content import sources
from winnow.db.interactions import events
from winnow.domain.events import Action, Event
from winnow.domain.posts import Entry
from winnow.domain.sources import Visibility

FLOOD = [f"rocket orbit {text}" for text in unrelated_texts(520)]


def features(request, post_ids):
    return dict(LiveFeatures(request, request.catalogue.rows(post_ids)).complete())


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for name, column in found.items():
        assert column == pytest.approx(expected[name], rel=1e-3, abs=1e-4), name


@pytest.mark.parametrize("others", [0, 19])
async def test_serving_has_the_features_of_training_with_a_window_smaller_than_the_log(
    database, others
):
    ratings, window = (
        logs.interactions(logs.tosses_a_coin, readers=20, days=4, posts=120),
        40,
    )
    wishes = [
        Event(20, START, Action.ADD_INTEREST, text="post107"),
        Event(20, START, Action.FOLLOW, source_id=2),
    ]
    now, live = ratings.events[-1].time, range(121 - window, 121)
    early, past = ratings.before(START + DAY).events, ratings.before(now).events
    await logs.store(database, replace(ratings, events=wishes + early))
    async with running(database):
        pass

    async with running(database, live_posts=window, clock=lambda: now) as recommender:
        for reader in (20, *range(1, others + 1)):
            await recommender.next(reader)
        async with database.transaction() as tx:
            await events.append(tx, past[len(early) :])
        await recommender.active.models.reload()
        for reader in range(1, others + 1):
            await recommender.next(reader)
        served = await recommender.active.ranking.submit(
            20, lambda _, request: features(request, live)
        )

    async with database.transaction() as tx:
        await events.append(tx, ratings.events[len(past) :])
    interactions = await read_interactions(database, logs.ENCODER.name, window)
    state, reader, stop, _ = next(walk(interactions, impressions(interactions.events)[-1:]))
    request = RankingContext(state, reader, stop.time, None, build_user_models(logs.ENCODER))
    assert served["crowd.like_share_ever"].any()
    assert_same(served, features(request, live))


@pytest.mark.parametrize("has_own_source", [False, True])
def test_private_posts_and_their_ratings_change_no_feature_of_another_reader(has_own_source):
    def bobs_features(is_flooded):
        world = World.topical()
        world.state.put_sources([replace(world.state.sources[8], audience=Visibility.SUBSCRIBERS)])
        own = world.publish(*unrelated_texts(200, "own"), source=8)
        if has_own_source:
            world.do(Action.SUBSCRIBE, reader=BOB, source=8)
        world.types("space", reader=BOB)
        for reader in range(BOB, 20):
            world.answer(Action.LIKE, world.about("space")[reader : reader + 5], reader)
        if is_flooded:
            world.do(Action.SUBSCRIBE, source=PRIVATE)
            world.answer(Action.LIKE, world.publish(*FLOOD, source=PRIVATE))
            world.card(ANN)
        request = world.request(BOB)
        matches = world.ids(np.flatnonzero(request.typed.interests[0].close_matches))
        return matches, features(request, [*world.topic_of, *own * has_own_source])

    (matches, alone), (flooded_matches, flooded) = bobs_features(False), bobs_features(True)
    assert flooded_matches == matches != []
    assert_same(flooded, alone)


def test_a_reader_with_only_private_sources_finds_their_subject():
    world = World()
    world.do(Action.SUBSCRIBE, source=PRIVATE)
    posts = world.publish(*topical_texts(30), source=PRIVATE)
    world.types("space")
    assert (
        world.ids(np.flatnonzero(world.request().typed.interests[0].close_matches)) == posts[30:60]
    )


async def test_private_posts_push_no_shared_one_out_of_the_window(database):
    await topical_catalogue(database)
    async with running(database, ENCODER, live_posts=200) as recommender:
        before = await recommender.count_matches(BOB, ["space", "topic16word0"])
    source, _ = await publish(database, FLOOD, Visibility.SUBSCRIBERS, START + DAY)
    await log(database, ANN, Action.SUBSCRIBE, source_id=source)
    async with running(database, ENCODER, live_posts=200) as recommender:
        await recommender.reload()
        assert await recommender.count_matches(BOB, ["space", "topic16word0"]) == before == [10, 10]


async def test_a_source_that_is_made_private_leaves_the_others_statistics_at_once(database):
    await topical_catalogue(database)
    source, flood = await publish(database, FLOOD)
    await log(database, ANN, Action.LIKE, flood[0])
    async with running(database, ENCODER) as recommender:
        await recommender.next(BOB)
        async with database.transaction() as tx:
            await sources.set_audience(tx, source, Visibility.SUBSCRIBERS)
        now = await recommender.active.ranking.submit(
            BOB, lambda _, ask: features(ask, range(1, 201))
        )
    async with running(database, ENCODER) as afresh:
        assert_same(
            now,
            await afresh.active.ranking.submit(BOB, lambda _, ask: features(ask, range(1, 201))),
        )


def test_no_model_learns_from_a_private_source():
    log = logs.interactions(logs.likes_old_posts)
    private = [replace(source, audience=Visibility.SUBSCRIBERS) for source in log.sources[1:]]
    trial = logs.trained_on(replace(log, sources=[log.sources[0], *private])).trial
    assert trial.examples == sum(event.post_id % 3 == 0 for event in log.events)


async def test_a_ban_takes_a_readers_ratings_out_and_lifting_it_puts_them_back(database):
    await topical_catalogue(database)
    gang = range(2, 9)
    for reader in gang:
        await log(database, reader, Action.LIKE, 77)

    async def likes_after(is_banned):
        async with database.transaction() as tx:
            for reader in await readers.among_ids(tx, gang):
                await erasure.set_banned(tx, reader, is_banned, START)
        await recommender.refresh()
        served = await recommender.active.ranking.submit(
            ANN, lambda _, request: request.crowd.engagement.by_post.totals.sum()
        )
        return served, len((await read_interactions(database, ENCODER.name)).events)

    async with running(database, ENCODER) as recommender:
        assert await likes_after(False) == (7, 7)
        assert await likes_after(True) == (0, 0)
        async with database.transaction() as tx:
            assert await erasure.pending_retrain(tx)
        assert await likes_after(False) == (7, 7)


async def test_what_a_fast_clock_dated_is_superseded_by_what_came_after_it(database):
    await topical_catalogue(database)
    ahead = START + timedelta(days=2)
    async with database.transaction() as tx:
        for time, wish, answer in (
            (ahead, Action.ADD_INTEREST, Action.LIKE),
            (START, Action.DROP_INTEREST, Action.DISLIKE),
        ):
            await events.append(
                tx, [Event(ANN, time, wish, text="space"), Event(ANN, time, answer, 7)]
            )
        assert not (await events.preferences(tx, ANN)).interests
    async with running(database, ENCODER) as recommender:
        assert (await recommender.next(ANN)).interest is None
        totals = await recommender.active.ranking.submit(
            ANN, lambda _, r: r.crowd.engagement.by_post.totals
        )
    assert totals.sum(axis=0).tolist() == [0, 1, 0]
    (showing,) = impressions((await read_interactions(database, ENCODER.name)).events)
    assert [answer.action for answer in showing.answers] == [Action.DISLIKE]


async def test_undoing_an_example_reloads_only_its_reader(database):
    await topical_catalogue(database)
    async with database.transaction() as tx:
        post = await examples.add(tx, ANN, Entry("rocket orbit", "", keys=("a",)), START)
    async with running(database, ENCODER) as recommender:

        def look(_, request):
            return request.crowd, len(request.profile.liked)

        state, likes = await recommender.active.ranking.submit(ANN, look)
        async with database.transaction() as tx:
            await examples.remove(tx, ANN, post, START)
        await recommender.refresh()
        assert (likes, await recommender.active.ranking.submit(ANN, look)) == (1, (state, 0))
