"""Searches that are kept, and brought up to date post by post."""

from dataclasses import replace

import numpy as np
import pytest

from recommender.context.user_models import build_user_models
from recommender.interests.hybrid import HybridSearch
from tests.support.factories.catalogues import ENCODER
from tests.support.factories.world import ANN, BOB, CAT, PRIVATE, World, unrelated_texts
from winnow.domain.events import Action
from winnow.domain.explanations import DropReason
from winnow.domain.posts import EmbeddedPosts


@pytest.fixture
def world():
    return World.topical()


@pytest.fixture
def searches(monkeypatch):
    """The phrases that were searched for from scratch."""
    phrases, search = [], HybridSearch._search

    def watched(hybrid, asked, scope):
        phrases.extend(asked)
        return search(hybrid, asked, scope)

    monkeypatch.setattr(HybridSearch, "_search", watched)
    return phrases


def found(world, reader=ANN):
    (interest,) = world.request(reader).typed.interests
    return interest


def found_afresh(world, reader=ANN):
    (interest,) = replace(
        world.request(reader), user_models=build_user_models(ENCODER)
    ).typed.interests
    return interest


def edit(world, post_id, text):
    post = replace(world.state.catalogue.posts[world.rows([post_id])[0]], text=text)
    world.state.put_posts(EmbeddedPosts([post], ENCODER.documents([text]), [post_id]))


def test_late_posts_are_judged_without_a_search_and_nearly_as_one_would(world, searches):
    world.types("space")
    found(world)
    texts = ["comet galaxy new1 new2 new3 new4", "space new5 new6", "soup oven new7"]
    late = world.publish(*texts, *unrelated_texts(5))
    edit(world, edited := world.about("space")[0], "dough sauce")
    kept, rows = found(world), world.rows([*late, edited])
    assert searches == ["space"]

    fresh = found_afresh(world)
    assert kept.matches[rows].tolist() == fresh.matches[rows].tolist() == [True] * 2 + [False] * 7
    assert kept.score[rows] == pytest.approx(fresh.score[rows], abs=0.5, rel=0.15)


@pytest.mark.parametrize(
    "texts",
    [unrelated_texts(100), [f"comet galaxy new{n}" for n in range(5)]],
    ids=["many posts", "many matches"],
)
def test_the_search_is_run_again_after(world, searches, texts):
    world.types("space")
    found(world)
    for text in texts:
        world.publish(text)
        found(world)
    assert len(searches) in (2, 3)


@pytest.mark.parametrize("each", [10, 30], ids=["without feedback", "with feedback"])
def test_a_muted_subject_hides_new_and_edited_posts_at_once(each):
    world = World.topical(each)
    world.do(Action.ADD_EXCLUSION, text="football")
    soup, rocket, match = (world.about(topic)[0] for topic in ("cooking", "space", "football"))
    assert world.why(match).reason is DropReason.MUTED_TOPIC

    named, unnamed, other = world.publish("football tonight", "offside striker today", "tea")
    edit(world, soup, "goalkeeper penalty")
    edit(world, rocket, "orbit of a football")
    edit(world, match, "dough sauce")
    hidden = {verdict.post_id: verdict.reason for verdict in world.hidden()}
    assert [hidden.get(post) for post in (named, rocket, unnamed, soup, other, match)] == [
        *[DropReason.MUTED_WORD] * 2,
        *[DropReason.MUTED_TOPIC] * 2,
        *[None] * 2,
    ]


def with_a_private_source(*askers):
    """Returns the world, and the row of a shared post that only the private ones tie to space."""
    world = World.topical()
    (bait,) = world.publish("zebra giraffe")
    world.publish(*(f"space zebra giraffe diary{n}" for n in range(30)), source=PRIVATE)
    world.do(Action.SUBSCRIBE, reader=BOB, source=PRIVATE)
    for late in ("space zebra", "space giraffe"):
        for reader in askers:
            world.types("space", reader=reader)
            found(world, reader)
        world.publish(late, source=PRIVATE)
    return world, world.rows([bait])[0]


@pytest.mark.parametrize("askers", [(ANN, BOB), (BOB, ANN)])
def test_a_private_source_gives_feedback_to_its_subscribers_alone(askers):
    world, bait = with_a_private_source(*askers)
    for reader in askers:
        alone, _ = with_a_private_source(reader)
        assert np.array_equal(found(world, reader).score, found(alone, reader).score)
    assert found(world, BOB).score[bait] > found(world, ANN).score[bait] + 0.5
    is_private = world.state.catalogue.source_ids == PRIVATE
    assert not found(world, ANN).matches[is_private].any()
    assert found(world, BOB).matches[is_private].all()

    world.do(Action.UNSUBSCRIBE, reader=BOB, source=PRIVATE)
    assert np.array_equal(found(world, BOB).score, found(world, ANN).score)


def test_readers_who_see_the_same_posts_share_a_search(world, searches):
    for reader in (ANN, CAT):
        world.types("space", reader=reader)
        found(world, reader)
    assert searches == ["space"]


def test_a_removed_post_gives_no_more_feedback(world, searches):
    world.types("space")
    found(world)
    row = world.rows(world.about("space"))[0]
    post = replace(world.state.catalogue.posts[row], is_removed=True)
    world.state.put_posts(EmbeddedPosts([post], ENCODER.documents([post.text]), [post.id]))
    assert not found(world).matches[row]
    assert searches == ["space"] * 2
