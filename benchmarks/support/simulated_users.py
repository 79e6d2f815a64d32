"""A simulated audience on real posts, and a database that holds it with every model switched on.

The readers are not models of people. They only give the ranking a realistic amount of work: each
has five typed interests and a mute, and answers posts that are mostly near those interests.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from recommender.core.arrays import l2_normalize, top_k
from recommender.discovery.nouns import nouns
from recommender.state.interaction_log import InteractionLog
from winnow.domain.events import Action, Event
from winnow.domain.posts import EmbeddedPosts, Post
from winnow.domain.sources import Source, SourceKind, Visibility
from winnow.ingest.dataset import read_dataset
from winnow.services.eval_datasets import embedded_dataset

SOURCES = 200
SPAN = timedelta(hours=40)
"""Every post is inside the age limit, so no filter makes the ranking's work smaller."""
PHRASES, INTERESTS = 1000, 5
MUTING_SHARE = 0.2
ANSWERS = 500
NOISE = 0.3


def real_posts(folders: Sequence[Path], encoder) -> EmbeddedPosts:
    sets = [
        embedded_dataset(replace(read_dataset(one), events=[], readers=[]), encoder.documents)
        for one in folders
    ]
    posts = [post for one in sets for post in one.interactions.posts.posts]
    vectors = np.concatenate([one.interactions.posts.vectors for one in sets])
    return EmbeddedPosts(posts, vectors, range(len(posts)))


def catalogue(real: EmbeddedPosts, count: int, now: datetime, span=SPAN) -> EmbeddedPosts:
    """Numbered from 1, oldest first. Once the real posts run out, each is a blend of two."""
    random = np.random.default_rng(0)
    first = np.resize(random.permutation(len(real.posts)), count)
    second = random.integers(len(real.posts), size=count)
    is_blend = (np.arange(count) >= len(real.posts))[:, None]
    noise = NOISE * l2_normalize(random.standard_normal((count, real.vectors.shape[1]), np.float32))
    vectors = l2_normalize(real.vectors[first] + is_blend * (0.6 * real.vectors[second] + noise))

    def blended(one: str, other: str) -> str:
        words = f"{one} {other}".split()
        return " ".join(words[place] for place in random.permutation(len(words))[::2])

    posts = []
    for number, (one, other) in enumerate(zip(first, second, strict=True), 1):
        post, partner = real.posts[one], real.posts[other]
        title, text = post.title, post.text
        if is_blend[number - 1]:
            title, text = blended(title, partner.title), blended(text, partner.text)
        source, time = 1 + number % SOURCES, now - span * (1 - number / count)
        link = f"https://{source}.invalid/{number}"
        posts.append(Post(number, source, title, text, link, time, post.language))
    return EmbeddedPosts(posts, vectors, range(1, count + 1))


def phrases_of(posts: EmbeddedPosts) -> list[str]:
    """The nouns that most titles hold, the commonest first."""
    counts: dict[str, int] = {}
    for post in posts.posts[:20_000]:
        for noun in nouns(post.title).values():
            counts[noun] = counts.get(noun, 0) + (len(noun) > 4)
    return sorted(counts, key=counts.__getitem__, reverse=True)[:PHRASES]


def interactions(
    posts: EmbeddedPosts, encoder, readers: int, *, shown: bool = True
) -> InteractionLog:
    """Readers are numbered from 1. The choice of phrases follows Zipf's law."""
    random, phrases = np.random.default_rng(1), phrases_of(posts)
    chances = 1 / np.arange(10, 10 + len(phrases))
    vectors = l2_normalize(posts.vectors - posts.vectors.mean(axis=0))
    nearest = [top_k(vectors @ query, len(vectors) // 20) for query in encoder.phrases(phrases)]
    start, end = posts.posts[0].published_at, posts.posts[-1].published_at
    log = []
    for reader in range(1, readers + 1):
        mute, *own = random.choice(len(phrases), INTERESTS + 1, False, chances / chances.sum())
        log += [Event(reader, start, Action.ADD_INTEREST, text=phrases[one]) for one in own]
        if random.random() < MUTING_SHARE:
            log.append(Event(reader, start, Action.ADD_EXCLUSION, text=phrases[mute]))
        near = np.unique([nearest[one] for one in own])
        pool = np.union1d(near, random.integers(len(vectors), size=len(near) // 2))
        rows = random.permutation(pool)[:ANSWERS]
        liked = random.random(len(rows)) < np.where(np.isin(rows, near), 0.55, 0.15)
        for row, is_liked, coin, delay in zip(
            rows.tolist(), liked, *random.random((2, len(rows))), strict=True
        ):
            post = posts.posts[row]
            time = post.published_at + (end - post.published_at) * delay**3
            answer = Action.LIKE if is_liked else Action.SKIP if coin < 0.5 else Action.DISLIKE
            log += [Event(reader, time, Action.SHOWN, post.id)] * shown
            log.append(Event(reader, time + timedelta(microseconds=1), answer, post.id))
    sources = [
        Source(number, SourceKind.IMPORT, f"Source {number}", Visibility.EVERYONE)
        for number in range(1, SOURCES + 1)
    ]
    return InteractionLog(sources, posts, sorted(log, key=lambda event: event.time))
