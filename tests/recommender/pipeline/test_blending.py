"""How a run of single cards is shared out and kept varied."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from recommender.pipeline import reranking
from recommender.pipeline.candidates import Candidates
from recommender.ranking.quorum import QUORUM
from recommender.retrieval.exploration import EVERY
from tests.support.factories.world import BOB, CAT, World, unrelated_texts
from winnow.domain.cards import Reason
from winnow.domain.events import Action


@pytest.fixture
def world():
    return World.topical()


def dislike_next(world, interest, count):
    while count:
        if (pick := world.card()).interest == interest:
            world.do(Action.DISLIKE, pick.post_id)
            count -= 1


def test_interests_take_fair_turns(world):
    world.types("football", "space", "cooking")
    picks = world.cards(12)
    assert [pick.interest for pick in picks] == ["football", "space", "cooking"] * 4
    assert all(world.topic_of[pick.post_id] == pick.interest for pick in picks)
    assert {pick.motive for pick in picks} == {Reason.INTEREST}


def test_a_dropped_interest_loses_its_turns(world):
    world.types("football", "space")
    world.cards(4)
    world.do(Action.DROP_INTEREST, text="Football")
    assert world.topics(6) == ["space"] * 6


@pytest.mark.parametrize("interests", [("space",), ("space", "cooking")])
def test_one_dislike_never_kills_an_interest_and_three_reduce_it(interests):
    def cards_after(dislikes):
        world = World.topical()
        world.types(*interests)
        dislike_next(world, "space", dislikes)
        return world.topics(20).count("space")

    untouched, after_one, after_three = map(cards_after, (0, 1, 3))
    assert after_one >= 0.6 * untouched
    assert 0 < after_three <= 0.75 * untouched
    assert after_three < after_one


def test_followed_sources_get_turns_beside_the_interests(world):
    followed = world.publish(*unrelated_texts(10), source=2, hours=30)
    world.types("space")
    world.do(Action.FOLLOW, source=2)
    picks = [pick for pick in world.cards(10) if pick.post_id in followed]
    assert [pick.motive for pick in picks] == [Reason.FOLLOWED] * 5


def test_exploration_stays_out_of_the_first_cards_and_then_comes_rarely(world):
    world.types("space", "cooking")
    picks = world.cards(2 * EVERY)
    explored = [n for n, pick in enumerate(picks, 1) if pick.candidate_source == "exploration"]
    assert explored == [EVERY, 2 * EVERY]
    assert picks[-1].motive is Reason.EXPLORATION


def test_a_reader_who_typed_nothing_is_shown_many_subjects(world):
    topics = []
    for _ in range(10):
        world.do(Action.DISLIKE, post := world.card().post_id)
        topics.append(world.topic_of[post])
    assert len(set(topics)) == 10


def test_decay_and_the_network_factor_multiply():
    world = World()
    world.publish(*unrelated_texts(1000), source=3)
    posts, (outside,) = world.publish("a", "b", "c"), world.publish("d", source=2)
    world.do(Action.FOLLOW, source=1)
    values = []
    for post, value in [(posts[0], 1.0), (posts[1], 0.9), (outside, 0.6), (posts[2], 0.5)]:
        card = Candidates(world.rows([post]), np.array([value]), {})
        for stage in (reranking.SameSourceDecay(), reranking.OutOfNetworkPenalty(0.75)):
            card = stage.adjust(world.request(), card)
        values.append(card.values.item())
        world.do(Action.SHOWN, post)
    # Not exact, since a source is forgiven the few cards that its size alone would give it.
    assert values == pytest.approx([1.0, 0.5625, 0.45, 0.21875], abs=0.002)


def test_a_slightly_better_source_does_not_take_every_card():
    world = World()
    for source in range(1, 7):
        world.publish(*unrelated_texts(10, f"source{source}w"), source=source, hours=source)

    def most_from_one_source(reader):
        rows = world.rows(pick.post_id for pick in world.cards(6, reader))
        return max(Counter(world.state.catalogue.source_ids[rows]).values())

    assert most_from_one_source(BOB) <= 2
    world.feed = replace(world.feed, rerankers=[])
    assert most_from_one_source(CAT) > 2


def test_a_card_is_unlike_the_last_ones_though_their_like_is_worth_more():
    world = World()
    alike = world.publish(*(f"rocket orbit comet galaxy {n}" for n in range(5)), hours=1)
    world.publish(*unrelated_texts(30), hours=2)
    first, *rest = (pick.post_id for pick in world.cards(7))
    assert first in alike
    assert [post in alike for post in rest] == [False] * 5 + [True]


def test_a_little_seen_source_is_lifted_once_in_a_while():
    world = World()
    known = world.publish(*unrelated_texts(40))
    (newcomer,) = world.publish("newcomer", source=2, hours=40)
    world.publish(*unrelated_texts(20, "stale"), hours=400)
    world.answer(Action.SKIP, known[: reranking.BOOST_EVERY - 1])
    assert world.why(newcomer).place == 1
    pick = world.card()
    assert (pick.post_id, pick.motive) == (newcomer, Reason.LITTLE_SEEN)
    assert world.card().motive is not Reason.LITTLE_SEEN


def test_what_others_like_today_comes_first_for_a_newcomer(world):
    (favourite, *others) = range(100, 110)
    for reader in range(100, 100 + QUORUM):
        world.do(Action.LIKE, favourite, reader=reader)
        world.answer(Action.SKIP, others, reader)
    pick = world.card()
    assert (pick.post_id, pick.motive) == (favourite, Reason.TRENDING)


@pytest.mark.parametrize("answer", [Action.LIKE, Action.DISLIKE, Action.SKIP])
def test_the_feed_ends_only_when_nothing_eligible_is_left(answer):
    world = World.topical(each=2)
    world.publish("ancient", hours=10_000)
    world.types("space", "knitting")
    read = []
    while pick := world.card():
        world.do(answer, pick.post_id)
        read.append(pick.post_id)
    assert sorted(read) == list(range(1, 42))
    assert world.publish("news") == world.read_to_the_end()
