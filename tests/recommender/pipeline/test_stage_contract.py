"""What every filter, candidate source and model of the feed must do."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from recommender.nn.config import RETRIEVERS
from recommender.pipeline.default import CANDIDATES, build_pipeline
from recommender.ranking.features import LiveFeatures
from recommender.ranking.scoring import HeuristicRanker
from recommender.retrieval.neural import NeuralRetriever
from tests.support.factories import clustered_readers
from tests.support.factories.catalogues import ENCODER
from tests.support.factories.logs import promotion
from tests.support.factories.world import ANN, BOB, CAT, MAX_AGE, World
from winnow.domain.events import Action
from winnow.domain.explanations import HIDING, DropReason

FEED = build_pipeline(HeuristicRanker(), MAX_AGE)


def with_wishes(world):
    world.types("space", "cooking")
    world.do(Action.ADD_EXCLUSION, text="football")
    world.do(Action.FOLLOW, source=1)
    world.do(Action.MUTE, source=2)
    world.do(Action.MUTE_DOMAIN, text="muted.test")
    world.do(Action.ADD_LANGUAGE, text="en")
    return world


def one_post():
    world = World()
    world.publish("comet")
    return world


def answering(action, count=19):
    """The next card is the twentieth, so exploration is at work too."""
    world = World.topical(each=3)
    world.answer(action, range(1, count + 1))
    return world


def one_liked_post():
    world = one_post()
    for reader in (ANN, BOB, CAT):
        world.do(Action.LIKE, 1, reader=reader)
    return world


def busy():
    world = with_wishes(answering(Action.LIKE))
    for reader in (BOB, CAT):
        world.answer(Action.LIKE, range(15, 30), reader)
    return world


SITUATIONS = {
    "no posts": World,
    "no posts, many wishes": lambda: with_wishes(World()),
    "one post": one_post,
    "one post, many wishes": lambda: with_wishes(one_post()),
    "one post, liked by all": one_liked_post,
    "unknown reader": lambda: World.topical(each=3),
    "only skips": lambda: answering(Action.SKIP),
    "only dislikes": lambda: answering(Action.DISLIKE),
    "everything read": lambda: answering(Action.LIKE, 60),
    "busy": busy,
}


@pytest.fixture(scope="module", params=SITUATIONS)
def world(request):
    return SITUATIONS[request.param]()


@pytest.fixture(params=["untrained", "trained"])
def model(request):
    return HeuristicRanker() if request.param == "untrained" else promotion().model


def masks(world):
    """Everything, every other post, and nothing."""
    rows = np.arange(len(world.state.catalogue))
    return rows >= 0, rows % 2 == 0, rows < 0


def test_a_filter_answers_for_every_post_and_changes_nothing(world):
    for one in (*FEED.filters, *FEED.late_filters):
        for remaining in masks(world):
            remaining.flags.writeable = False
            rejected = one.rejects(world.request(), remaining)
            assert (rejected.dtype, rejected.shape) == (bool, remaining.shape), one
            assert one.reason in DropReason


def test_a_source_proposes_only_eligible_posts_within_its_quota(world):
    for source in FEED.retrievers:
        for eligible in masks(world):
            eligible.flags.writeable = False
            rows = replace(source, quota=4).retrieve(world.request(), eligible)
            assert len(rows) <= 4, source
            assert eligible[rows].all(), source


@cache
def retrievers():
    """Trained on another log, so that they know few of a world's posts and none of its texts."""
    log = clustered_readers.interactions(readers=4, days=3, posts=40)
    vectors = ENCODER.documents([post.text for post in log.posts.posts])
    log = replace(log, posts=replace(log.posts, vectors=vectors))
    return clustered_readers.trained(log, RETRIEVERS).networks


def informed(world):
    user_models = replace(world.user_models, networks=retrievers())
    return replace(world.request(), user_models=user_models)


@pytest.mark.parametrize("name", RETRIEVERS)
def test_a_learned_source_proposes_its_best_eligible_posts_in_order(world, name):
    request = informed(world)
    scores = request.network_scores(name)(np.arange(len(request.catalogue)))["score"]
    for eligible in masks(world):
        eligible.flags.writeable = False
        rows = NeuralRetriever(name, 4).retrieve(request, eligible)
        assert eligible[rows].all()
        expected = np.sort(scores[eligible & (scores != 0)])[::-1][:4]
        assert scores[rows] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", ["mind", "elsa", "beeformer"])
def test_a_source_that_reads_likes_proposes_nothing_without_one(name):
    world = answering(Action.DISLIKE)
    assert not len(NeuralRetriever(name, 4).retrieve(informed(world), masks(world)[0]))


def test_a_score_is_finite_and_depends_on_no_other_candidate(world, model):
    rows = np.arange(len(world.state.catalogue))
    for score in (model.light, model.final):
        together = score(LiveFeatures(world.request(), rows))
        assert together.shape == rows.shape
        assert np.isfinite(together).all()
        for some in (rows[:1], rows[::-7]):
            alone = score(LiveFeatures(world.request(), some))
            assert alone == pytest.approx(together[some], abs=1e-5)


def test_there_is_a_card_exactly_when_a_post_is_eligible(world, model):
    feed = build_pipeline(model, MAX_AGE)
    eligible, card = feed.eligible(world.request()), feed.run(world.request()).card
    assert eligible[card.rows].tolist() == [True] if eligible.any() else card is None


def test_the_quotas_add_up():
    assert sum(source.quota for source in FEED.retrievers) == CANDIDATES


@pytest.mark.parametrize("count", range(1, len(RETRIEVERS) + 1))
def test_the_other_sources_make_room_for_learned_ones(count):
    quotas = [
        one.quota
        for one in build_pipeline(HeuristicRanker(), MAX_AGE, RETRIEVERS[:count]).retrievers
    ]
    assert len(quotas) == len(FEED.retrievers) + count
    assert min(quotas) > 0
    assert CANDIDATES - len(quotas) < sum(quotas) <= CANDIDATES


class Broken:
    name, reason = "broken", DropReason.ADVERT

    def retrieve(self, request, mask):
        raise RuntimeError("out of order")

    rejects = retrieve


def test_a_failed_source_is_skipped_and_logged(caplog):
    feed = replace(FEED, retrievers=[Broken(), *FEED.retrievers])
    assert feed.run(one_post().request()).card.rows.tolist() == [0]
    assert "broken" in caplog.text


@pytest.mark.parametrize("place", ["filters", "late_filters"])
def test_a_failed_filter_fails_the_request(place):
    with pytest.raises(RuntimeError, match="out of order"):
        replace(FEED, **{place: [Broken()]}).run(one_post().request())


def test_no_late_filter_gives_a_reason_that_the_list_of_hidden_posts_would_miss():
    assert not HIDING & {one.reason for one in FEED.late_filters}
