from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.profile import gaussian_process
from recommender.state.engagement import RATING
from recommender.state.recent_feedback import HALF_LIFE_SECONDS, RecentFeedback
from tests.support.factories.catalogues import topical_texts
from tests.support.factories.world import World
from winnow.domain.events import Action


@pytest.fixture(scope="module")
def catalogue():
    world, texts = World(), topical_texts(3)
    for source in (1, 2, 3):
        world.publish(*(f"{text} shared" for text in texts[source - 1 :: 3]), source=source)
    return world.state.catalogue


@settings(derandomize=True, database=None, deadline=None, max_examples=30)
@given(seed=st.integers(0, 2**32), count=st.integers(0, 25))
def test_taste_is_the_textbook_gaussian_process(catalogue, seed, count):
    random, everything = np.random.default_rng(seed), np.arange(len(catalogue))
    rows, answers = random.permutation(everything)[:count], random.integers(3, size=count)
    ages, prior = random.random(count) * 3 * HALF_LIFE_SECONDS, random.uniform(-1, 1, count)
    vectors, bags = catalogue.space.vectors, catalogue.words.bags(everything).toarray()
    config = gaussian_process.GaussianProcessConfig()
    kernel = (
        vectors @ vectors.T
        + config.bag_variance * bags @ bags.T
        + config.source_variance * np.equal.outer(catalogue.source_ids, catalogue.source_ids)
        + config.offset_variance
    )
    noise = np.diag(np.take(config.noise, answers) * 2 ** (ages / HALF_LIFE_SECONDS))
    inverse, across = np.linalg.inv(kernel[np.ix_(rows, rows)] + noise), kernel[:, rows]
    mean = (across - config.offset_variance) @ inverse @ (RATING[answers] - prior)
    variance = np.diag(kernel - across @ inverse @ across.T)

    process = gaussian_process.GaussianProcess(
        catalogue, RecentFeedback(rows, answers, ages), prior
    )
    assert process.mean() == pytest.approx(mean, abs=1e-4)
    assert process.mean(everything) == pytest.approx(mean, abs=1e-4)
    assert process.std(everything) ** 2 == pytest.approx(variance, abs=1e-4)


def test_likes_alone_steer_the_feed():
    world = World.topical()
    world.answer(Action.LIKE, world.about("space")[:3])
    picks = world.cards(5)
    assert [world.topic_of[pick.post_id] for pick in picks] == ["space"] * 5
    assert {pick.similar_post_id for pick in picks} <= set(world.about("space")[:3])


def test_old_taste_fades():
    world = World.topical()
    world.answer(Action.LIKE, world.about("space")[:4])
    unread = world.rows(world.about("space")[4:])
    at_first = world.request().profile.taste.mean(unread).mean()
    world.now += timedelta(days=365)
    assert 0 < world.request().profile.taste.mean(unread).mean() < at_first / 3
    world.answer(Action.LIKE, world.about("cooking")[:3])
    assert world.topics(5).count("cooking") >= 4


def test_a_mute_beats_a_like():
    world = World.topical()
    world.answer(Action.LIKE, world.about("football")[:10])
    world.do(Action.ADD_EXCLUSION, text="football")
    assert len(world.request().profile.liked) == 0
    assert "football" not in world.topics(25)


@pytest.mark.parametrize(
    ("typed", "likes", "is_offered"),
    [((), 5, True), (("cooking",), 5, True), (("cooking", "space"), 5, False), ((), 2, False)],
)
def test_a_group_of_likes_that_no_interest_covers_is_offered_as_one(typed, likes, is_offered):
    world = World.topical()
    world.types(*typed)
    world.answer(Action.LIKE, liked := world.about("space")[:likes])
    names = {"rocket", "orbit", "comet", "galaxy"} if is_offered else {None}
    assert world.suggestion(liked[-1]) in names


def test_a_stray_like_and_an_unliked_post_suggest_nothing():
    world = World.topical()
    stray, unliked = world.about("cooking")[0], world.about("space")[-1]
    assert world.suggestion(unliked) is None
    world.answer(Action.LIKE, [*world.about("space")[:5], stray])
    assert world.suggestion(stray) is None
    assert world.suggestion(unliked) is None
