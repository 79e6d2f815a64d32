"""A log with a planted pattern: readers and posts belong to clusters, and each likes its own."""

from dataclasses import replace
from datetime import timedelta
from functools import cache

import numpy as np
import torch

from recommender.context.context import RankingContext
from recommender.context.user_models import build_user_models
from recommender.core.encoder import document
from recommender.nn.config import SERVED_NETWORKS, NetworkConfig, TransformerConfig
from recommender.nn.dataset import TrainingData
from recommender.nn.network_set import NetworkSet
from recommender.state.interaction_log import InteractionLog
from recommender.state.reader import ReaderState
from tests.support.factories.logs import DAY, ENCODER, START
from winnow.domain.events import Action, Event
from winnow.domain.posts import EmbeddedPosts, Post
from winnow.domain.progress import unreported
from winnow.domain.sources import Source, SourceKind, Visibility

TINY = NetworkConfig(
    TransformerConfig(layers=1, width=32, hidden=32, history=32, negatives=32, batch=256)
)
NAMES = (*SERVED_NETWORKS, "argus-two-tower")
CLUSTERS = 4
USER_MODELS = build_user_models(ENCODER)


def post(number, text):
    published = START - DAY + timedelta(seconds=number)
    return Post(number, number % 3 + 1, f"Post{number}", text, None, published)


def embedded(posts):
    vectors = ENCODER.documents(list(map(document, posts)))
    return EmbeddedPosts(posts, vectors, [one.id for one in posts])


def text_of(number, *, topical=True):
    words = np.random.default_rng(number).integers(2000, size=3)
    return " ".join([f"word{word}" for word in words] + [f"clan{number % CLUSTERS}"] * 2 * topical)


@cache
def interactions(*, topical=True, readers=32, days=8, daily=8, posts=120):
    """Unless it is `topical`, only who likes a post tells its cluster."""
    random, events = np.random.default_rng(0), []
    unread = {n: (random.permutation(posts) + 1).tolist() for n in range(1, readers + 1)}
    for day in range(days):
        for reader, queue in unread.items():
            time = START + day * DAY + timedelta(hours=1, minutes=reader)
            for number in (queue.pop() for _ in range(daily)):
                is_liked = random.random() < (0.95 if is_own(reader, number) else 0.02)
                action = Action.LIKE if is_liked else Action.DISLIKE
                events.append(Event(reader, time, action, number, request=f"{reader}-{day}"))
    return InteractionLog(
        [Source(n, SourceKind.IMPORT, f"source {n}", Visibility.EVERYONE) for n in (1, 2, 3)],
        embedded([post(n, text_of(n, topical=topical)) for n in range(1, posts + 1)]),
        events,
    )


def is_own(reader, posts):
    return posts % CLUSTERS == reader % CLUSTERS


def with_every_event(log, **changes):
    return replace(log, events=[replace(event, **changes) for event in log.events])


def with_identical_texts(log):
    vectors = np.zeros_like(log.posts.vectors)
    vectors[:, 0] = 1
    posts = [replace(one, title="Same", text="same") for one in log.posts.posts]
    return replace(log, posts=replace(log.posts, posts=posts, vectors=vectors))


def configure(monkeypatch, model, **changes):
    monkeypatch.setattr(model, "config", replace(model.config, **changes))


def training_data(log):
    return TrainingData(log, torch.device("cpu"), 0)


def trained(log, names=NAMES, config=TINY, seed=0):
    return NetworkSet.trained(log, config, names, seed, unreported)


@cache
def network_set():
    """One training on the topical log, which several files share."""
    return trained(interactions())


def state_after(log):
    state = log.empty_state()
    state.put_posts(log.posts)
    state.readers = {event.reader_id: ReaderState(event.reader_id) for event in log.events}
    for event in log.events:
        state.apply(event)
    return state


def context_for(state, reader=1, now=START + 9 * DAY):
    reader = state.readers.get(reader) or ReaderState(reader)
    return RankingContext(state, reader, now, np.random.default_rng(0), USER_MODELS)


def outputs(network, context, rows=None):
    """By output and post."""
    rows = np.arange(len(context.catalogue)) if rows is None else rows
    return np.array(list(network.scorer(context)(rows).values()))


def same_weights(first, second):
    pairs = zip(first.parameters(), second.parameters(), strict=True)
    return all(torch.equal(*pair) for pair in pairs)
