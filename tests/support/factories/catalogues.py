"""Small catalogues for the tests of interests and exclusions."""

from datetime import UTC, datetime

import numpy as np

from recommender.core.encoder import document
from recommender.interests.relevance import SearchScope
from recommender.state.catalogue import Catalogue
from tests.support.topic_encoder import TopicEncoder
from winnow.domain.posts import EmbeddedPosts, Post

TOPICS = [
    ("football", "offside", "penalty", "goalkeeper", "striker"),
    ("space", "rocket", "orbit", "comet", "galaxy"),
    ("cooking", "soup", "oven", "dough", "sauce"),
    *(tuple(f"topic{topic}word{word}" for word in range(5)) for topic in range(17)),
]
ENCODER = TopicEncoder(TOPICS, dimension=384)


def topical_texts(each=10):
    """`each` texts for one topic after another. No text holds its topic's first word."""
    rng = np.random.default_rng(0)
    return [
        " ".join([*rng.choice(topic[1:], 2), *(f"filler{n}" for n in rng.integers(5000, size=6))])
        for topic in TOPICS
        for _ in range(each)
    ]


def scope_of(texts, encoder=ENCODER, hidden=(), rated=(), languages=None):
    published = datetime(2026, 3, 1, tzinfo=UTC)
    posts = [
        Post(row, 1, "", text, None, published, languages and languages[row])
        for row, text in enumerate(texts)
    ]
    vectors = encoder.documents([document(post) for post in posts])
    catalogue = Catalogue(encoder.dimension)
    catalogue.put(EmbeddedPosts(posts, vectors, range(len(posts))))
    return SearchScope(
        catalogue, ~np.isin(np.arange(len(posts)), hidden), lambda: np.array(rated, np.intp)
    )


def rows(mask):
    return np.flatnonzero(mask).tolist()
