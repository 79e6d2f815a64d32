"""A data set, or the bot's own database, as something to evaluate on."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from datetime import timedelta
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from recommender.core.encoder import document
from recommender.enrichment.clustering import assign_stories
from recommender.enrichment.preprocess import LEARN_FROM, ready_to_embed
from recommender.evaluation.dataset import EvalDataset
from recommender.state.catalogue import Catalogue
from recommender.state.interaction_log import InteractionLog
from winnow.domain.errors import WinnowError
from winnow.domain.posts import EmbeddedPosts, Post
from winnow.domain.sources import Source, SourceKind, Visibility
from winnow.ingest.dataset import Dataset
from winnow.services.importing import interest_events

Embed = Callable[[Sequence[str]], NDArray[np.float32]]

BATCH = 512


def embedded_dataset(dataset: Dataset, embed: Embed) -> EvalDataset:
    if not dataset.posts:
        raise WinnowError("The data set has no posts.")
    records = sorted(dataset.posts, key=lambda post: post.published_at)
    post_ids = _numbered([post.id for post in records])
    source_ids = _numbered([post.source for post in records])
    reader_ids = _numbered(sorted(dataset.reader_names()))
    posts = [
        Post(post_ids[p.id], source_ids[p.source], p.title, p.text, p.url, p.published_at)
        for p in records
    ]
    answers = sorted(dataset.log(reader_ids, post_ids), key=lambda event: event.time)
    # Interests were typed before anything happened.
    first = min([posts[0].published_at, *(event.time for event in answers[:1])])
    interactions = InteractionLog(
        [
            Source(number, SourceKind.IMPORT, name, Visibility.EVERYONE)
            for name, number in source_ids.items()
        ],
        _as_they_arrive(posts, embed),
        [*interest_events(dataset.readers, reader_ids, first - timedelta(seconds=1)), *answers],
    )
    return EvalDataset(
        interactions,
        dataset.test_from,
        reader_names={number: name for name, number in reader_ids.items()},
        post_names={number: name for name, number in post_ids.items()},
        tags={post_ids[post.id]: post.tags for post in records if post.tags},
        wanted_tags={reader_ids[r.reader]: r.wanted_tags for r in dataset.readers if r.wanted_tags},
    )


def recorded_dataset(interactions: InteractionLog) -> EvalDataset:
    return EvalDataset(
        interactions,
        test_from=None,
        reader_names={event.reader_id: str(event.reader_id) for event in interactions.events},
        post_names={post.id: str(post.id) for post in interactions.posts.posts},
    )


def _as_they_arrive(posts: Sequence[Post], embed: Embed) -> EmbeddedPosts:
    """The bot's own preprocessing, a batch at a time in the order of publication."""
    starts = range(0, len(posts), BATCH)
    latest: defaultdict[int, deque[Post]] = defaultdict(lambda: deque(maxlen=LEARN_FROM))
    ready: list[Post] = []
    for batch in (posts[start : start + BATCH] for start in starts):
        for post in batch:
            latest[post.source_id].append(post)
        ready += ready_to_embed(batch, chain.from_iterable(latest.values()))

    vectors = embed(list(map(document, ready)))
    catalogue = Catalogue(vectors.shape[1])
    for part in (slice(start, start + BATCH) for start in starts):
        stories = assign_stories(catalogue, ready[part], vectors[part])
        catalogue.put(EmbeddedPosts(ready[part], vectors[part], stories))
    return EmbeddedPosts(ready, vectors, catalogue.stories.tolist())


def _numbered(names: Sequence[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names), 1)}
