"""A State with a clock and the served feed, for tests that read cards and answer them."""

from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np

from recommender.context.user_models import build_user_models
from recommender.discovery.suggestions import uncovered_group
from recommender.enrichment.clustering import assign_stories
from recommender.pipeline import explain
from recommender.pipeline.default import build_pipeline
from recommender.pipeline.policy import FeedPolicy
from recommender.ranking.scoring import HeuristicRanker
from recommender.state.reader import ReaderState
from recommender.state.store import FeatureStore
from tests.support.factories.catalogues import ENCODER, TOPICS, topical_texts
from winnow.domain.events import Action, Event
from winnow.domain.posts import EmbeddedPosts, Post
from winnow.domain.sources import Source, SourceKind, Visibility

NOW = datetime(2026, 3, 1, 12, tzinfo=UTC)
MAX_AGE = timedelta(hours=48)
ANN, BOB, CAT, DAN = 1, 2, 3, 4
SOURCES = 9
PRIVATE = SOURCES
"""The one source that only its subscribers may see."""


@cache
def _vector(text):
    return ENCODER.documents([text])[0]


def unrelated_texts(count, prefix="word"):
    return [" ".join(f"{prefix}{post}x{word}" for word in range(4)) for post in range(count)]


class World:
    def __init__(self, model=None):
        self.now = NOW
        self.random = np.random.default_rng(0)
        self.feed = build_pipeline(model or HeuristicRanker(), MAX_AGE)
        self.user_models = build_user_models(ENCODER)
        self.topic_of = {}
        self.state = FeatureStore(ENCODER.dimension)
        self.state.put_sources(
            Source(
                n,
                SourceKind.FEED,
                "",
                Visibility.SUBSCRIBERS if n == PRIVATE else Visibility.EVERYONE,
            )
            for n in range(1, SOURCES + 1)
        )

    @classmethod
    def topical(cls, each=30):
        """Twenty topics, all from one source and of one age."""
        world = cls()
        topics = [topic[0] for topic in TOPICS for _ in range(each)]
        world.topic_of = dict(zip(world.publish(*topical_texts(each)), topics, strict=True))
        return world

    def publish(self, *texts, source=1, hours=1, url=None, title="", clustered=False, **found):
        """Returns the posts' ids. Unless `clustered`, each is a story of its own."""
        published = self.now - timedelta(hours=hours)
        posts = [
            Post(number, source, title, text, url or link(number), published, **found)
            for number, text in enumerate(texts, len(self.state.catalogue) + 1)
        ]
        vectors, ids = np.array(list(map(_vector, texts))), [post.id for post in posts]
        stories = assign_stories(self.state.catalogue, posts, vectors) if clustered else ids
        self.state.put_posts(EmbeddedPosts(posts, vectors, stories))
        return ids

    def about(self, topic):
        return [post for post, its_topic in self.topic_of.items() if its_topic == topic]

    def rows(self, posts):
        return self.state.catalogue.rows(posts)

    def ids(self, rows):
        return self.state.catalogue.post_ids[rows].tolist()

    def reader(self, reader=ANN):
        return self.state.readers.setdefault(reader, ReaderState(reader))

    def do(self, action, post=None, *, reader=ANN, source=None, text=None):
        self.state.apply(Event(self.reader(reader).id, self.now, action, post, source, text))

    def answer(self, action, posts, reader=ANN):
        for post in posts:
            self.do(action, post, reader=reader)

    def types(self, *interests, reader=ANN):
        for interest in interests:
            self.do(Action.ADD_INTEREST, reader=reader, text=interest)

    @property
    def ranker(self):
        return FeedPolicy("test", self.user_models, self.feed)

    def request(self, reader=ANN):
        return self.ranker.context(self.state, self.reader(reader), self.now, self.random)

    def suggestion(self, liked_post):
        group = uncovered_group(request := self.request(), liked_post)
        return group and group.name(request)

    def card(self, reader=ANN):
        if pick := self.ranker.pick(self.request(reader)):
            self.do(Action.SHOWN, pick.post_id, reader=reader, text=pick.interest)
        return pick

    def cards(self, count, reader=ANN):
        return [self.card(reader) for _ in range(count)]

    def topics(self, count, reader=ANN):
        return [self.topic_of.get(pick.post_id) for pick in self.cards(count, reader)]

    def read_to_the_end(self, reader=ANN):
        return [pick.post_id for pick in iter(lambda: self.card(reader), None)]

    def why(self, post, reader=ANN):
        url = self.state.catalogue.posts[self.state.catalogue.row_of[post]].url
        return explain.explain(self.feed, self.request(reader), url)

    def hidden(self, reader=ANN, limit=100):
        return explain.hidden(self.feed, self.request(reader), limit)


def link(post):
    return f"https://news.test/{post}"
