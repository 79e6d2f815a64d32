"""A whole feed request after a tap, with every model on, against the plain design.

    python -m benchmarks.speed.feed_request [FOLDER...]

The plain design keeps nothing between requests. It encodes the interests, asks pgvector for each
one's nearest posts with their vectors, reads the reader's history and the candidates' counts, and
runs the same models on those. In its favour, indexing the candidates' words is not timed.
"""

import asyncio
import gc
import statistics
import time
from random import Random

import numpy as np
import sqlalchemy as sa
from pgvector import HalfVector
from pgvector.sqlalchemy import HALFVEC

from benchmarks.support import full_stack
from benchmarks.support.fixture_db import crowded_database, home
from benchmarks.support.report import data_sets, hardware, line, percentiles
from recommender.context.user_models import build_user_models
from recommender.pipeline.default import CANDIDATES
from recommender.state.reader import ReaderState
from recommender.state.store import FeatureStore
from winnow.app.runtime import tune_for_serving
from winnow.app.settings import load_settings
from winnow.app.wiring.ranking import load_encoder, open_local
from winnow.db import tables
from winnow.db.columns import among
from winnow.db.content import sources, vectors
from winnow.db.interactions import cards, events
from winnow.db.interactions.cards import ImpressionContext
from winnow.domain.clock import system_clock
from winnow.domain.events import Action, Event

READERS, TAPS = 30, 5


async def plain_request(database, encoder, bundle, reader_id):
    """Returns the seconds of its encoding and queries, and of its ranking."""
    encoder.forget_phrases()
    start = time.perf_counter()
    async with database.transaction() as tx:
        await tx.execute(sa.text("SET LOCAL hnsw.ef_search = 1000"))
        reader = ReaderState.after(reader_id, await events.of_readers(tx, [reader_id]))
        found = [await vectors.of_posts(tx, 1, list(reader.steps))]
        queries = encoder.phrases(list(reader.preferences.interests.values()))
        for query in queries:
            distance = sa.cast(tables.vectors.c.vector, HALFVEC(len(query))).max_inner_product
            nearest = vectors.select_embedded(1).order_by(distance(HalfVector(query)))
            found.append(await vectors.read(tx, nearest.limit(CANDIDATES // len(queries))))
        about, ids = tables.events.c, [post.id for one in found[1:] for post in one.posts]
        counts = sa.select(about.post_id, about.action, sa.func.count()).where(
            among(about.post_id, ids)
        )
        (await tx.execute(counts.group_by(about.post_id, about.action))).all()
        known_sources = await sources.everything(tx)
    reading = time.perf_counter() - start
    state = FeatureStore(encoder.dimension)
    state.put_sources(known_sources)
    for posts in found:
        state.put_posts(posts)
    start = time.perf_counter()
    policy = bundle.policy("plain", build_user_models(encoder), full_stack.MAX_AGE)
    assert policy.pick(policy.context(state, reader, system_clock(), np.random.default_rng(0)))
    return reading, time.perf_counter() - start


async def served_request(database, recommender, reader_id, chance):
    start = time.perf_counter()
    pick = await recommender.next(reader_id)
    seconds = time.perf_counter() - start
    assert pick.model == "model 1"
    answer = chance.choice([Action.LIKE, Action.DISLIKE, Action.SKIP])
    async with database.transaction() as tx:
        await cards.log(tx, reader_id, pick, ImpressionContext(), system_clock())
        await events.append(tx, [Event(reader_id, system_clock(), answer, pick.post_id)])
    return seconds


async def main(folders):
    settings, chance, readers = load_settings(), Random(0), range(1, READERS + 1)
    async with crowded_database(folders) as database, open_local(settings, database) as recommender:
        gc.disable()
        first, *later = [
            [await served_request(database, recommender, one, chance) for one in readers]
            for _ in range(1 + TAPS)
        ]
        served = [seconds for one in later for seconds in one]
        print(f"A feed request: 20,000 posts, 500 answers, every model; {hardware()}")
        line("a reader's first", percentiles(first))
        line("after a tap", percentiles(served))
        encoder, bundle = (
            load_encoder(settings.encoder, settings.device),
            full_stack.load(home(folders)),
        )
        parts = [await plain_request(database, encoder, bundle, one) for one in readers]
    line("plain design", percentiles(plain := list(map(sum, parts))))
    line("of which encoding and queries", percentiles([reading for reading, _ in parts]))
    ratio = statistics.median(plain) / statistics.median(served)
    line("ratio of the medians", f"{ratio:.1f}×", "≥ 5×", ratio >= 5)


if __name__ == "__main__":
    tune_for_serving()
    asyncio.run(main(data_sets()))
