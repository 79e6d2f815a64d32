import pytest

from recommender.pipeline.similar import more_like
from tests.support.factories.world import PRIVATE, World, unrelated_texts
from winnow.domain.events import Action


def football_cards_after(action):
    world = World.topical()
    world.answer(Action.LIKE, world.about("football")[:3] + world.about("space")[:3])
    world.answer(action, world.about("football")[3:15])
    return world.topics(12).count("football")


@pytest.mark.parametrize(
    "reason", [Action.DISLIKE_ADVERT, Action.DISLIKE_SEEN, Action.DISLIKE_SOURCE]
)
def test_only_a_plain_dislike_punishes_the_topic(reason):
    unrated = football_cards_after(Action.SHOWN)
    assert football_cards_after(Action.DISLIKE) < football_cards_after(reason) == unrated


def test_a_reason_takes_the_place_of_the_plain_dislike_before_it():
    world = World.topical()
    (post, *_) = world.about("football")
    world.do(Action.DISLIKE, post)
    assert post in world.reader().ratings
    world.do(Action.DISLIKE_SEEN, post)
    assert not world.reader().ratings


def test_blaming_a_source_lowers_it_until_the_rating_is_taken_back():
    def cards_of_the_blamed(*actions):
        world = World()
        blamed = world.publish(*unrelated_texts(30), source=1)
        world.publish(*unrelated_texts(30, "other"), source=2)
        for action in actions:
            world.answer(action, blamed[:4])
        return sum(pick.post_id in blamed for pick in world.cards(12))

    lowered = cards_of_the_blamed(Action.DISLIKE_SOURCE)
    assert 2 * lowered < cards_of_the_blamed(Action.DISLIKE_SEEN)
    assert 2 * lowered < cards_of_the_blamed(Action.DISLIKE_SOURCE, Action.UNRATE)


def test_more_like_this_reaches_old_posts_but_no_seen_muted_or_private_one():
    world = World.topical()
    (model,) = world.publish("axolotl gills tank water")
    world.do(Action.SHOWN, model)
    (private,) = world.publish("axolotl gills tank water pump", source=PRIVATE)
    world.publish("axolotl gills tank water filter", source=2)
    world.do(Action.MUTE, source=2)
    (old,) = world.publish("axolotl gills tank food", hours=1000)
    assert more_like(world.ranker, world.request(), model).post_id == old
    assert more_like(world.ranker, world.request(), private) is None
    world.do(Action.SHOWN, old)
    assert more_like(world.ranker, world.request(), model) is None
