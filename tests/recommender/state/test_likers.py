import numpy as np
import pytest

from recommender.ranking.features import LiveFeatures
from recommender.state.likers import LATEST_LIKERS
from tests.support.factories.world import ANN, BOB, CAT, PRIVATE, World, unrelated_texts
from winnow.domain.events import Action


@pytest.fixture
def world(monkeypatch):
    """Ann and Bob like space, and Cat likes cooking. One answer is heard by everybody."""
    monkeypatch.setattr("recommender.ranking.quorum.QUORUM", 1)
    world = World.topical(each=6)
    world.answer(Action.LIKE, world.about("space")[:3], ANN)
    world.answer(Action.LIKE, world.about("space")[3:], BOB)
    world.answer(Action.LIKE, world.about("cooking"), CAT)
    return world


def liker_similarity(world, posts):
    return LiveFeatures(world.request(), world.rows(posts))["likers.kinship"]


def test_one_like_by_a_kindred_reader_tells_about_a_new_post(world):
    posts = world.publish(*unrelated_texts(3))
    world.do(Action.LIKE, posts[0], reader=BOB)
    world.do(Action.LIKE, posts[1], reader=CAT)
    by_bob, by_cat, by_nobody = liker_similarity(world, posts)
    assert by_bob > 0.6 > 0.2 > by_cat
    assert by_nobody == 0


@pytest.mark.parametrize("action", [Action.UNRATE, Action.DISLIKE, Action.SKIP])
def test_a_like_that_is_taken_back_leaves_no_trace(world, action):
    posts = [*world.publish("comet"), *world.about("space")]
    before = liker_similarity(world, posts)
    world.answer(Action.LIKE, [posts[0]] * 2, BOB)
    assert (liker_similarity(world, posts)[[0, -1]] != before[[0, -1]]).all()
    world.do(action, posts[0], reader=BOB)
    assert liker_similarity(world, posts) == pytest.approx(before, abs=1e-5)


def test_a_like_in_a_private_source_tells_nobody_anything(world):
    posts = [*world.publish("letter", source=PRIVATE), *world.about("space")]
    for reader in (ANN, BOB):
        world.do(Action.SUBSCRIBE, reader=reader, source=PRIVATE)
    before = liker_similarity(world, posts)
    world.do(Action.LIKE, posts[0], reader=BOB)
    assert np.array_equal(liker_similarity(world, posts), before)


def test_only_the_latest_likers_count(world):
    posts = world.publish("comet")
    world.do(Action.LIKE, posts[0], reader=BOB)
    crowd = range(100, 100 + LATEST_LIKERS)
    for action in (Action.LIKE, Action.UNRATE):
        for reader in crowd:
            world.do(action, posts[0], reader=reader)
    assert liker_similarity(world, posts).tolist() == [0]
