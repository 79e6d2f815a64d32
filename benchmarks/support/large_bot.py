"""Fills a database as a busy bot would have after three months, without embedding anything new."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from random import Random

import asyncpg
import numpy as np
from pgvector.asyncpg import register_vector

from benchmarks.support.common import CachedEncoder
from recommender.core.arrays import l2_normalize
from winnow.db.accounts import readers
from winnow.db.content import feeds, sources, vector_index, vectors
from winnow.db.database import Database
from winnow.db.interactions import events, experiments
from winnow.domain.clock import system_clock
from winnow.domain.events import Action, Event
from winnow.domain.experiments import ExperimentMethod, Variant
from winnow.domain.sources import Visibility
from winnow.ingest.dataset import read_dataset
from winnow.services.eval_datasets import embedded_dataset

POSTS, SPAN = 200_000, timedelta(days=90)
SHARED_SOURCES, OWN_SOURCES = 100, 500
RATINGS = 5000
OTHER_READERS, THEIR_RATINGS = 300, 200
ADMIN, READER = 1, 2
"""Telegram ids."""
INTERESTS = ("machine learning", "football", "космос", "базы данных", "economy")
NOISE = 0.3
"""The length of what is added to a copy's unit vector."""


async def fill(database: Database, folders: Sequence[Path]) -> None:
    encoder, now = CachedEncoder(), system_clock()
    times = [now - SPAN * (1 - number / POSTS) for number in range(POSTS)]
    async with database.transaction() as tx:
        encoder_id = await vectors.encoder_id(tx, encoder.name)
        source_ids = await _add_feeds(tx, now)
    connection = await asyncpg.connect(database.url)
    await register_vector(connection)
    await _add_posts(connection, folders, encoder, encoder_id, times)
    async with database.transaction() as tx:
        await _add_readers(tx, source_ids, times)
    await connection.execute(
        """
        INSERT INTO cards (reader_id, post_id, motive, interest, candidate_source, model,
                           other_motives, also_in, context, experiment_id, arm)
        SELECT reader_id, post_id, 'fresh', text, 'newest', 'untrained', '{}', 0, context, 1,
               (ARRAY['control', 'treatment'])[1 + post_id % 2]
        FROM events WHERE action = 'shown' ORDER BY time
        """
    )
    await vector_index.build(database, encoder_id, encoder.dimension)
    await connection.execute("VACUUM ANALYZE")
    await connection.close()


async def _add_feeds(tx, now):
    """The shared ones come first. None ever falls due, so nothing is fetched."""
    never, ids = now + timedelta(days=36_500), []
    for number in range(SHARED_SOURCES + OWN_SOURCES):
        feed = await feeds.register(tx, f"https://{number}.invalid/rss", never)
        await sources.set_title(tx, feed.id, f"Feed {number}")
        if number < SHARED_SOURCES:
            await sources.set_audience(tx, feed.id, Visibility.EVERYONE)
        if number % 50 == 0:
            await feeds.record_failure(tx, feed.id, "timeout", None, never, never)
        ids.append(feed.id)
    return ids


def _source_of(post_id):
    """Even posts are shared."""
    if post_id % 2:
        return 1 + SHARED_SOURCES + post_id // 2 % OWN_SOURCES
    return 1 + post_id // 2 % SHARED_SOURCES


def link_of(post_id):
    return f"https://{_source_of(post_id)}.invalid/{post_id}"


async def _add_posts(connection, folders, encoder, encoder_id, times):
    """Copies of the data sets' posts, numbered from 1 for the oldest."""
    sets = [
        embedded_dataset(read_dataset(one), encoder.documents).interactions.posts for one in folders
    ]
    originals = [post for one in sets for post in one.posts]
    matrix, random = np.concatenate([one.vectors for one in sets]), np.random.default_rng(0)
    rows = np.resize(random.permutation(len(originals)), POSTS)
    noise = random.standard_normal((POSTS, encoder.dimension), np.float32)
    copies = list(enumerate((originals[row] for row in rows), 1))
    await connection.copy_records_to_table(
        "posts",
        columns=[
            *("source_id", "title", "text", "url"),
            *("content_digest", "published_at", "stored_at"),
        ],
        records=(
            (_source_of(n), post.title, post.text, link_of(n), b"", time, time)
            for (n, post), time in zip(copies, times, strict=True)
        ),
    )
    await connection.copy_records_to_table(
        "vectors",
        columns=["post_id", "encoder_id", "vector", "story", "language"],
        records=(
            (n, encoder_id, vector, n, post.language)
            for (n, post), vector in zip(
                copies, l2_normalize(matrix[rows] + NOISE * l2_normalize(noise)), strict=True
            )
        ),
    )


async def _add_readers(tx, source_ids, times):
    chance, start = Random(0), times[0]
    await experiments.start(tx, Variant.FRESH, ExperimentMethod.INTERLEAVING, 100, start)
    await experiments.stop(tx, 1, times[-1])
    await readers.admit(tx, ADMIN, "en", start)
    reader = (await readers.admit(tx, READER, "en", start)).id
    log = [Event(reader, start, Action.ADD_INTEREST, text=one) for one in INTERESTS]
    log += [Event(reader, start, Action.SUBSCRIBE, None, one) for one in source_ids[-OWN_SOURCES:]]
    rated = {reader: chance.sample(range(1, POSTS), RATINGS)}
    for number in range(1, OTHER_READERS + 1):
        first = chance.randrange(2, POSTS - 10 * THEIR_RATINGS, 2)
        other = await readers.admit(tx, READER + number, "en", times[first], f"Reader {number}")
        rated[other.id] = chance.sample(range(first, POSTS, 2), THEIR_RATINGS)
    for reader_id, post_ids in rated.items():
        for post_id in post_ids:
            actions = [chance.choice([Action.LIKE, Action.DISLIKE])]
            actions += [Action.SAVE] * (chance.random() < 0.1)
            actions += [Action.REPORT] * (chance.random() < 0.005)
            time, interest = times[post_id], chance.choice(INTERESTS)
            log.append(Event(reader_id, time, Action.SHOWN, post_id, text=interest))
            log += [Event(reader_id, time, action, post_id) for action in actions]
    await events.append_many(tx, sorted(log, key=lambda event: event.time))
