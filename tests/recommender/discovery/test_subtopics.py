import pytest

from recommender.core.encoder import document
from recommender.discovery.nouns import nouns
from recommender.discovery.subtopics import narrower
from tests.support.factories.catalogues import ENCODER, topical_texts
from tests.support.factories.world import ANN, BOB, NOW, PRIVATE, World
from winnow.domain.events import Action
from winnow.domain.posts import EmbeddedPosts, Post


def titled(world, titles, source=1):
    start = len(world.state.catalogue) + 1
    posts = [
        Post(n, source, title, f"aside{n} remark{n}", None, NOW)
        for n, title in enumerate(titles, start)
    ]
    vectors = ENCODER.documents(list(map(document, posts)))
    world.state.put_posts(EmbeddedPosts(posts, vectors, [post.id for post in posts]))


@pytest.fixture
def world():
    world = World()
    world.publish(*topical_texts(30))
    titled(world, [f"science {field}" for field in ("geology", "botany", "optics") * 30])
    titled(world, ["science alchemy"] * 30, PRIVATE)
    world.do(Action.SUBSCRIBE, reader=BOB, source=PRIVATE)
    return world


def test_a_broad_interest_offers_the_subjects_of_the_posts_that_the_reader_may_see(world):
    assert set(narrower(world.request(ANN), "science")) == {"geology", "botany", "optics"}
    assert "alchemy" in narrower(world.request(BOB), "science")


def test_what_the_reader_has_typed_is_not_offered_again(world):
    world.types("Botany")
    assert set(narrower(world.request(), "science")) == {"geology", "optics"}


def test_a_narrow_interest_offers_nothing(world):
    assert narrower(world.request(), "geology") == []


def test_russian_subjects_are_nouns_in_their_dictionary_form():
    found = nouns("Как Иван в Москве быстро строит ракеты на Python в 2026")
    assert list(found.values()) == ["ракета", "python"]
