"""Times the real bot process through the fake Bot API. Usage: FOLDER...

The data sets' posts are imported as if they were today's. The baseline is the first article's
design on the same database: encode the interests, and ask pgvector twice for each. The database is
WINNOW_DATABASE_URL if set, and else the embedded one in a scratch folder.
"""

import asyncio
import gc
import random
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import asyncpg
import numpy as np
from pgvector.asyncpg import register_vector

from benchmarks.bench import CachedEncoder
from benchmarks.report import hardware, percentiles
from domain.clock import system_clock
from jobs.embed import embed_backlog
from jobs.importing import import_dataset
from recommender.interests.article import FEEDBACK_POSTS, OWN_WEIGHT
from recommender.words import words
from sources.dataset import Dataset, read_dataset
from storage.database import connect
from storage.embedded import embedded_postgres
from storage.schema import migrate
from tests.conversation.bot_process import running_bot
from tests.fake_telegram import FakeTelegram
from winnow import wiring
from winnow.settings import load_settings

READERS = 20
TAPS = 20
PAUSE_SECONDS = 0.1  # Keeps under Telegram's ceiling, and lets the bot finish with the last tap.

NEAREST = "SELECT vector FROM vectors ORDER BY vector <#> $1 LIMIT $2"

timings = defaultdict(list)


@contextmanager
def timed(name):
    start = time.perf_counter()
    yield
    timings[name].append(time.perf_counter() - start)


async def fill(url, datasets, encoder):
    async with connect(url) as database:
        await migrate(database)
        for dataset in datasets:
            async with database.transaction() as tx:
                await import_dataset(tx, Dataset(dataset.posts), system_clock(), shift_to_now=True)
        with patch.object(wiring, "load_encoder", lambda name, device: encoder):
            async with wiring.open_recommender(load_settings(), database) as recommender:
                await embed_backlog(recommender)


async def chat(telegram, interests, chance):
    user = telegram.user(time.time_ns() // 1000)
    await user.send("/start")
    await user.next_message()
    with timed("setting five interests"):
        await user.send(", ".join(interests))
        await user.next_message()
    with timed("/feed"):
        await user.send("/feed")
        card = await user.next_message()
    for _ in range(TAPS):
        await asyncio.sleep(PAUSE_SECONDS)
        with timed("tap to next card"):
            await user.press(card, chance.choice("👍👎⏭"))
            card = await user.next_message()


async def plain_design(connection, encoder, interests):
    with timed("baseline: five interests"):
        queries = encoder.phrases(interests)
        refined = []
        for query in queries:
            nearest = [
                row[0].to_numpy() for row in await connection.fetch(NEAREST, query, FEEDBACK_POSTS)
            ]
            refined.append(OWN_WEIGHT * query + (1 - OWN_WEIGHT) * np.mean(nearest, axis=0))
            await connection.fetch(NEAREST, refined[-1], FEEDBACK_POSTS)
    with timed("baseline: next card"):
        for query in refined:
            await connection.fetch(NEAREST, query, FEEDBACK_POSTS)


async def main(url, folders):
    datasets, encoder, chance = list(map(read_dataset, folders)), CachedEncoder(), random.Random(0)
    posts = [post for dataset in datasets for post in dataset.posts]
    # No phrase is used twice, so no cache has seen it.
    phrases = sorted({word for post in posts for word in words(post.title) if len(word) > 6})
    chosen = chance.sample(phrases, 5 * READERS)
    typed = [chosen[start::READERS] for start in range(READERS)]

    await fill(url, datasets, encoder)
    connection = await asyncpg.connect(url)
    await register_vector(connection)
    await connection.execute("VACUUM ANALYZE")
    for interests in typed:
        await plain_design(connection, encoder, interests)
    await connection.close()
    async with (
        FakeTelegram() as telegram,
        running_bot(telegram, database_url=url, access="open"),
    ):
        for interests in typed:
            await chat(telegram, interests, chance)

    live = min(len(posts), load_settings().live_posts)
    print(f"{len(posts):,} posts, {live:,} of them live; {hardware()}")
    for name, seconds in timings.items():
        print(f"{name}: {percentiles(seconds)}")


if __name__ == "__main__":
    gc.disable()  # A collection in this process would be counted against the bot.
    with TemporaryDirectory() as scratch, embedded_postgres(Path(scratch)) as embedded:
        external = load_settings().database_url
        url = external.get_secret_value() if external else embedded
        asyncio.run(main(url, [Path(folder) for folder in sys.argv[1:]]))
