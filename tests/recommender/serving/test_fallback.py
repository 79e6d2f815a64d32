"""What the plain feed knows beyond its few newest posts."""

import numpy as np
import pytest

from recommender.context.user_models import build_user_models
from recommender.serving import fallback
from recommender.serving.fallback import FallbackRecommender
from recommender.serving.resources import LiveWindowConfig, ServingResources, open_executors
from tests.support.factories.catalogues import ENCODER
from tests.support.factories.logs import DAY, START, running
from tests.support.replicas import about, log, publish
from winnow.db.accounts import erasure
from winnow.db.content import search
from winnow.domain.events import Action
from winnow.domain.experiments import Variant
from winnow.domain.sources import Visibility

ANN, BOB = 1, 2


@pytest.fixture
def plain(topical):
    window, random = LiveWindowConfig(1000, 2 * DAY), np.random.default_rng(0)
    with open_executors() as threads:
        resources = ServingResources(
            topical, build_user_models, window, lambda: START, random, threads
        )
        yield FallbackRecommender(resources, ENCODER.name)


async def page(plain, reader, count):
    return [pick.post_id for pick in await plain.page(reader, count, None)]


async def last_card_from_the_worker(database, reader):
    async with running(database, ENCODER) as recommender:
        await recommender.next(reader)


async def test_postgres_finds_an_interests_posts_beyond_the_newest(topical, request, monkeypatch):
    monkeypatch.setattr(fallback, "NEWEST_POSTS", 20)
    await log(topical, ANN, Action.ADD_INTEREST, text="cooking")
    await last_card_from_the_worker(topical, ANN)
    plain = request.getfixturevalue("plain")
    assert not set(await page(plain, BOB, 30)) & set(about("cooking"))
    assert set(await page(plain, ANN, 3)) <= set(about("cooking"))


async def test_postgres_is_asked_once_in_several_cards(topical, plain, monkeypatch):
    asked = []

    async def nearest(*arguments):
        asked.append(arguments)
        return []

    monkeypatch.setattr(search, "unread_by_meaning", nearest)
    await log(topical, ANN, Action.ADD_INTEREST, text="cooking")
    await last_card_from_the_worker(topical, ANN)
    for _ in range(fallback.CARDS_PER_SEARCH + 1):
        await log(topical, ANN, Action.SHOWN, *await page(plain, ANN, 1))
    assert len(asked) == 2


async def test_a_mute_hides_just_what_it_hides_in_the_full_feed(topical, request, monkeypatch):
    monkeypatch.setattr(fallback, "NEWEST_POSTS", 5)
    await log(topical, ANN, Action.ADD_EXCLUSION, text="football")
    async with running(topical, ENCODER) as recommender:
        hidden = {verdict.post_id for verdict in await recommender.hidden(ANN, 100)}
    plain = request.getfixturevalue("plain")
    await page(plain, BOB, 1)
    assert hidden >= set(about("football"))
    assert not hidden & set(shown := await page(plain, ANN, 200))
    assert len(shown) > 150


async def test_a_story_is_not_told_again_long_after_it_was_shown(topical, request, monkeypatch):
    monkeypatch.setattr(fallback, "NEWEST_POSTS", 100)
    story = "Astronomers have found a new comet in a distant orbit around the sun"
    _, (told,) = await publish(topical, [story], time=START - DAY / 4)
    _, (retold,) = await publish(topical, [f"{story} today"])
    await last_card_from_the_worker(topical, ANN)
    for post in (told, *range(1, 191)):
        await log(topical, ANN, Action.SHOWN, post)
    plain = request.getfixturevalue("plain")
    assert retold in await page(plain, BOB, 20)
    assert retold not in await page(plain, ANN, 20)


async def test_an_erased_readers_posts_and_interests_go_at_once(topical, plain):
    source, (post,) = await publish(topical, ["zebras escaped"], Visibility.SUBSCRIBERS)
    await log(topical, ANN, Action.SUBSCRIBE, source_id=source)
    await log(topical, ANN, Action.ADD_INTEREST, text="zebras")
    await last_card_from_the_worker(topical, ANN)
    assert await page(plain, ANN, 1) == [post]
    async with topical.transaction() as tx:
        await erasure.erase(tx, ANN, START)
    for _ in range(2):
        pick = await plain.next(ANN, Variant.SERVED)
        assert (pick.post_id != post, pick.interest) == (True, None)
