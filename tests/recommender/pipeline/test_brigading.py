"""A few accounts try to hide a post from everybody, or to push one to everybody."""

from dataclasses import replace

import numpy as np
import pytest

from recommender.enrichment.clustering import assign_stories
from recommender.ranking.features import LiveFeatures
from recommender.ranking.scoring import HeuristicRanker
from tests.support.factories.catalogues import ENCODER, TOPICS
from tests.support.factories.world import NOW, PRIVATE, World, link, unrelated_texts
from winnow.domain.events import Action
from winnow.domain.posts import EmbeddedPosts, Post

BYSTANDER, GANG = 1000, range(2000, 2005)
WANTED, OTHER = TOPICS[0][0], TOPICS[1][0]

each_gang = pytest.mark.parametrize("accounts", [1, 2, 5])
each_bot = pytest.mark.parametrize("readers", [5, 50, 500])


def bot_with(readers):
    """Each has answered a few random posts, and the bystander has typed one interest."""
    world = World.topical(each=10)
    for reader in range(1, readers):
        for post in world.random.choice(list(world.topic_of), 4, replace=False).tolist():
            world.do(
                Action.LIKE if world.random.random() < 0.4 else Action.DISLIKE, post, reader=reader
            )
    world.types(WANTED, reader=BYSTANDER)
    return world


def first_cards(world, count):
    return [pick.post_id for pick in world.cards(count, BYSTANDER)]


@each_bot
@each_gang
def test_dislikes_and_reports_hide_no_post_from_those_who_want_it(readers, accounts):
    world = bot_with(readers)
    target = world.about(WANTED)[0]
    for account in GANG[:accounts]:
        for action in (Action.DISLIKE, Action.REPORT) * 3:
            world.do(action, target, reader=account)
    assert target in first_cards(world, 15)


@each_bot
@each_gang
def test_likes_push_no_post_ahead_of_what_a_reader_asked_for(readers, accounts):
    world = bot_with(readers)
    target = world.about(OTHER)[0]
    for account in GANG[:accounts]:
        for action in (Action.LIKE, Action.UNRATE) * 3 + (Action.LIKE,):
            world.do(action, target, reader=account)
    assert target not in first_cards(world, 10)


@each_gang
@pytest.mark.parametrize("action", [Action.LIKE, Action.DISLIKE])
def test_a_gang_moves_a_post_for_a_tenth_of_the_newcomers_an_account(accounts, action):
    world, newcomers = World(), range(5000, 5400)
    target, *others = world.publish(*unrelated_texts(20))
    for reader, post in enumerate(others, 1):
        world.do(Action.LIKE if reader % 2 else Action.DISLIKE, post, reader=reader)

    def values():
        features = (LiveFeatures(world.request(one), world.rows([target])) for one in newcomers)
        return np.array([HeuristicRanker().final(one) for one in features]).ravel()

    before = values()
    for account in GANG[:accounts]:
        world.do(action, target, reader=account)
    assert np.mean(values() != before) == pytest.approx(accounts / 10, abs=0.07)


def test_a_liked_private_post_reaches_nobody_else():
    world = World()
    shared = world.publish(*unrelated_texts(10))
    (own,) = world.publish("buy my coins today", source=PRIVATE)
    for account in GANG:
        world.do(Action.SUBSCRIBE, reader=account, source=PRIVATE)
        world.do(Action.LIKE, own, reader=account)
    assert sorted(world.read_to_the_end(BYSTANDER)) == shared


def test_a_private_copy_cannot_pass_a_new_post_off_as_an_old_one():
    world = World()
    old, *_ = world.publish(*unrelated_texts(30))
    world.do(Action.SHOWN, old, reader=BYSTANDER)
    scoop = Post(101, 2, "The mayor has resigned", "After an audit.", link(101), NOW)
    bridge = replace(scoop, id=100, source_id=PRIVATE, url=link(old))
    vectors = ENCODER.documents([scoop.title])
    for post in (bridge, scoop):
        seen = world.state.seen_with(frozenset({PRIVATE} & {post.source_id}))
        stories = assign_stories(world.state.catalogue, [post], vectors, seen)
        world.state.put_posts(EmbeddedPosts([post], vectors, stories))
    assert scoop.id in world.read_to_the_end(BYSTANDER)
