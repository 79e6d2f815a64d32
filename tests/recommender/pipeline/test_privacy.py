"""A private source's posts reach no other reader, even by way of something derived."""

from dataclasses import replace

import pytest

from recommender.retrieval.sim_clusters import SimClusters
from recommender.retrieval.trending import Trending
from tests.support.factories.world import ANN, BOB, CAT, DAN, PRIVATE, World, unrelated_texts
from winnow.domain.events import Action
from winnow.domain.explanations import DropReason, Explanation
from winnow.domain.sources import Visibility

SECRETS = [f"zebra soup oven dough memo{n}" for n in range(8)]


def with_secrets(world):
    secrets = world.publish(*SECRETS, source=PRIVATE, hours=0, language="de")
    for reader in (BOB, CAT, DAN):
        world.do(Action.SUBSCRIBE, reader=reader, source=PRIVATE)
    for reader in (BOB, CAT):
        world.answer(Action.LIKE, secrets, reader)
    return set(secrets)


def proposed(world, source, reader):
    request = world.request(reader)
    return set(world.ids(source.retrieve(request, world.feed.eligible(request))))


@pytest.mark.parametrize("wish", [Action.FOLLOW, Action.UNSUBSCRIBE])
def test_only_a_subscription_brings_private_posts(wish):
    world = World.topical(each=1)
    secrets = with_secrets(world)
    world.types("zebra")
    world.do(wish, source=PRIVATE)
    assert not secrets & set(world.read_to_the_end())
    world.do(Action.SUBSCRIBE, source=PRIVATE)
    assert set(world.read_to_the_end()) == secrets


def test_they_are_in_no_count_and_give_no_feedback():
    world = World.topical()
    secrets = with_secrets(world)
    for reader in (ANN, DAN):
        world.types("zebra", reader=reader)
    (outsider,), (subscriber,) = (
        world.request(ANN).typed.interests,
        world.request(DAN).typed.interests,
    )
    assert not outsider.matches.any()
    assert secrets <= set(world.ids(subscriber.matches))
    # Only the secrets tie zebras to cooking.
    cooking = world.rows(world.about("cooking"))
    assert outsider.score[cooking].mean() < 1 < subscriber.score[cooking].mean()


def test_they_trend_only_among_subscribers():
    world = World.topical(each=1)
    secrets = with_secrets(world)
    assert proposed(world, Trending(100), DAN) == secrets
    assert proposed(world, Trending(100), ANN) == set()


def test_they_are_not_passed_round_a_community_and_join_none_to_another():
    world = World()
    ours, theirs = (world.publish(*unrelated_texts(4, f"s{n}w"), source=n) for n in (1, 2))
    secrets = with_secrets(world)
    for reader, posts in [(BOB, ours), (CAT, ours), (5, theirs), (6, theirs), (ANN, ours[:1])]:
        world.answer(Action.LIKE, posts, reader)
    for reader in (5, 6):
        world.answer(Action.LIKE, secrets, reader)
    assert proposed(world, SimClusters(100), ANN) == set(ours[1:])
    world.state.put_sources([replace(world.state.sources[PRIVATE], audience=Visibility.EVERYONE)])
    assert proposed(world, SimClusters(100), ANN) & secrets


def test_they_lend_no_word_to_a_suggestion():
    world = World.topical()
    with_secrets(world)
    world.answer(Action.LIKE, liked := world.about("cooking")[:5])
    assert world.suggestion(liked[0]) in {"soup", "oven", "dough", "sauce"}


def test_why_and_hidden_do_not_admit_that_they_exist():
    world = World.topical(each=1)
    for reader in (ANN, DAN):
        world.do(Action.ADD_EXCLUSION, reader=reader, text="zebra")
        world.do(Action.ADD_LANGUAGE, reader=reader, text="en")
    before, secret = world.hidden(), min(with_secrets(world))
    assert (world.why(secret), world.hidden()) == (Explanation(DropReason.UNKNOWN), before)
    assert world.why(secret, DAN) == Explanation(DropReason.MUTED_WORD, secret, "zebra")
