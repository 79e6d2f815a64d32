"""Ranking with ten times the posts, and with ten times the readers.

    python -m benchmarks.speed.growth [FOLDER...]

Each case applies its log in a process of its own, without a database. The memory is what the posts,
their indices and all readers' answers add, with as many readers loaded as a worker keeps.
"""

import asyncio
import ctypes
import gc
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from random import Random

import numpy as np
import psutil

from benchmarks.support import full_stack, simulated_users
from benchmarks.support.common import CachedEncoder
from benchmarks.support.fixture_db import POSTS, READERS, crowded_database, home
from benchmarks.support.report import data_sets, hardware, line
from recommender.context.user_models import build_user_models
from recommender.core.device_vectors import fastest_vectors
from recommender.serving.state_sync import CACHED_READERS
from recommender.state.reader import ReaderState
from recommender.state.store import FeatureStore
from winnow.app.runtime import tune_for_serving
from winnow.domain.clock import system_clock
from winnow.domain.events import Action, Event

TIMED_READERS, TAPS = 20, 8
NOISE = 1.15
"""Two runs of one case differ by up to this factor."""


def megabytes():
    ctypes.CDLL(None).malloc_trim(0)
    return psutil.Process().memory_info().rss / 1e6


def measure(folders, real, posts, readers):
    """The median seconds of a card, and the megabytes."""
    gc.disable()
    encoder, bundle, now = CachedEncoder(), full_stack.load(home(folders)), system_clock()
    log = simulated_users.interactions(
        simulated_users.catalogue(real, posts, now), encoder, READERS, shown=False
    )
    before, state = megabytes(), FeatureStore(encoder.dimension, fastest_vectors(encoder.dimension))
    state.put_sources(log.sources)
    state.put_posts(log.posts)
    state.readers = {one: ReaderState(one) for one in range(1, min(readers, CACHED_READERS) + 1)}
    state.apply_all(log.events)
    for offset in range(READERS, readers, READERS):
        state.apply_all(replace(one, reader_id=one.reader_id + offset) for one in log.events)
    bundle.index(state.catalogue)
    added = megabytes() - before
    policy = bundle.policy("model", build_user_models(encoder), full_stack.MAX_AGE)
    chance, random, seconds = Random(0), np.random.default_rng(0), []
    for reader in [*range(1, TIMED_READERS + 1)] * TAPS:
        start = time.perf_counter()
        pick = policy.pick(policy.context(state, state.readers[reader], now, random))
        seconds.append(time.perf_counter() - start)
        state.apply(Event(reader, now, chance.choice([Action.LIKE, Action.DISLIKE]), pick.post_id))
    return statistics.median(seconds[TIMED_READERS:]), added


async def train_models(folders):
    async with crowded_database(folders):
        pass


def main(folders):
    asyncio.run(train_models(folders))
    real = simulated_users.real_posts(folders, CachedEncoder())
    print(f"Growth; {hardware()}")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as processes:
        usual = None
        for posts, readers, most in ((1, 1, 1), (10, 1, 10), (1, 10, NOISE)):
            size = posts * POSTS, readers * READERS
            seconds, added = processes.submit(measure, folders, real, *size).result()
            ratio = seconds / (usual := usual or seconds)
            figure = f"{1000 * seconds:.0f} ms a card ({ratio:.2f}×), {added:,.0f} MB"
            target = f"≤ {most}×" if most > 1 else ""
            line("{:,} posts, {:,} readers".format(*size), figure, target, ratio <= most)


if __name__ == "__main__":
    tune_for_serving()
    main(data_sets())
