"""Constructed logs of ratings, for tests of training and evaluation."""

from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np

from jobs.embed import embed_backlog
from recommender.context.user_models import build_user_models
from recommender.core.encoder import document
from recommender.pipeline.model_bundle import ModelBundle
from recommender.serving.local import local_recommender
from recommender.serving.resources import LiveWindowConfig, ServingResources, open_executors
from recommender.serving.retraining import Retraining
from recommender.state.interaction_log import InteractionLog
from recommender.training.trainer import Trainer
from tests.support.topic_encoder import TopicEncoder
from winnow.db.accounts import readers
from winnow.db.content import posts, sources
from winnow.db.interactions import events
from winnow.domain.errors import WinnowError
from winnow.domain.events import Action, Event
from winnow.domain.posts import EmbeddedPosts, Entry, Post
from winnow.domain.progress import unreported
from winnow.domain.sources import Source, SourceKind, Visibility

ENCODER = TopicEncoder(dimension=32)
START = datetime(2026, 3, 1, tzinfo=UTC)
DAY = timedelta(days=1)
POSTS_SPAN = 60 * DAY
SHOWN_TOGETHER = 6


def likes_old_posts(age):
    """The chance of a like. The untrained ranker prefers new posts, so this has to be learned."""
    return (age / POSTS_SPAN) ** 2


def tosses_a_coin(age):
    return 0.5


def interactions(chance_of_like, *, readers=16, days=8, posts=300, seed=0):
    """Each reader rates one request a day. All posts are older than the first."""
    random = np.random.default_rng(seed)
    catalogue = [
        Post(
            n,
            n % 3 + 1,
            f"Post{n}",
            " ".join(f"word{word}" for word in random.integers(2000, size=5)),
            None,
            START - POSTS_SPAN * (1 - (n - 1) / posts),
        )
        for n in range(1, posts + 1)
    ]
    unread = {reader: random.permutation(posts).tolist() for reader in range(1, readers + 1)}
    events = []
    for day in range(days):
        for reader, queue in unread.items():
            time = START + day * DAY + timedelta(minutes=reader)
            for post in (catalogue[queue.pop()] for _ in range(SHOWN_TOGETHER)):
                is_liked = random.random() < chance_of_like(START - post.published_at)
                action = Action.LIKE if is_liked else Action.DISLIKE
                events.append(Event(reader, time, action, post.id, request=f"{reader}-{day}"))
    vectors = ENCODER.documents(list(map(document, catalogue)))
    return InteractionLog(
        [Source(n, SourceKind.IMPORT, f"source {n}", Visibility.EVERYONE) for n in (1, 2, 3)],
        EmbeddedPosts(catalogue, vectors, [post.id for post in catalogue]),
        events,
    )


def trained_on(log, incumbent=None, networks=None):
    trainer = Trainer(log, build_user_models(ENCODER), timedelta.max, 0, unreported)
    return trainer.train(ModelBundle(incumbent) if incumbent else ModelBundle(), networks)


@cache
def learnable():
    return interactions(likes_old_posts, posts=3000)


@cache
def promotion():
    """One successful training, which several files share."""
    return trained_on(learnable())


async def store(database, log):
    """Into an empty database, which numbers readers, sources and posts from 1 as the log does."""
    async with database.transaction() as tx:
        for reader in sorted({event.reader_id for event in log.events}):
            await readers.admit(tx, reader, "en", START)
        for source in log.sources:
            await sources.create(tx, source.kind, source.title, source.audience)
        for post in log.posts.posts:
            entry = Entry(post.title, post.text, None, post.published_at, (post.title,))
            await posts.store(tx, post.source_id, [entry], START)
        await events.append(tx, log.events)


@asynccontextmanager
async def started(database, encoder=ENCODER, live_posts=1000, clock=lambda: START, former=()):
    def load(name):
        if not (found := [one for one in (encoder, *former) if one.name == name]):
            raise WinnowError(f"Cannot load the encoder {name}.")
        return found[0]

    window, random = LiveWindowConfig(live_posts, 2 * DAY), np.random.default_rng(0)
    with open_executors() as threads:
        resources = ServingResources(database, build_user_models, window, clock, random, threads)
        async with local_recommender(resources, encoder.name, load) as recommender:
            yield recommender


@asynccontextmanager
async def running(*arguments, **options):
    async with started(*arguments, **options) as recommender:
        await embed_backlog(recommender)
        yield recommender


async def retrain(database, recipe=None, now=START, encoder=ENCODER, **options):
    user_models = build_user_models(encoder)
    retraining = Retraining(
        database,
        encoder.name,
        user_models,
        recipe,
        LiveWindowConfig(20_000, timedelta.max),
        lambda: now,
    )
    return await retraining.run(unreported, **options)
