"""The trace of a card, and `/why`, which reads it."""

from dataclasses import replace
from itertools import pairwise

from recommender.retrieval.newest import Newest
from tests.support.factories.world import World, unrelated_texts
from winnow.domain.events import Action
from winnow.domain.explanations import DropReason


def test_each_stage_takes_what_the_last_one_kept():
    world = World.topical()
    world.types("space", "cooking")
    world.do(Action.ADD_EXCLUSION, text="football")
    world.cards(3)
    trace = world.feed.run(world.request())
    counts = {stage.name: stage.counts for stage in trace.stages}
    total = len(world.state.catalogue)
    assert counts["SeenFilter"] == (total, total - 3)
    assert counts["selection"] == (len(trace.ranked), 1)
    assert all((one.kept == after.received).all() for one, after in pairwise(trace.stages))
    assert all(stage.seconds > 0 for stage in trace.stages)


def test_why_knows_whose_turn_it_is():
    world = World.topical()
    world.types("space", "cooking")
    world.card()
    told = {
        topic: {world.why(p).reason for p in world.about(topic)} for topic in ("space", "cooking")
    }
    (topic,) = world.topics(1)
    assert DropReason.WAITING in told.pop(topic)
    assert told.popitem()[1] == {DropReason.SHOWN, DropReason.OTHER_TURN}


def test_a_post_that_only_the_second_retrieval_finds_is_waiting():
    world = World()
    told, other = unrelated_texts(2)
    (old,), (copy,) = world.publish(other, hours=3), world.publish(told, source=2, hours=2)
    world.answer(Action.SHOWN, world.publish(told))
    world.feed = replace(world.feed, retrievers=[Newest(quota=1)])
    assert [world.why(post).reason for post in (copy, old)] == [
        DropReason.RETELLING,
        DropReason.WAITING,
    ]
    assert world.card().post_id == old
