"""The part of `taps.py` that collects while readers tap.

The feeds are first stored with their present items as seen, as in a bot that has had them for a
while. In the measured round every feed answers in full, and a tenth of them have a new post.
"""

import asyncio
import sys
import time
from contextlib import asynccontextmanager

import httpx
import numpy as np
import sqlalchemy as sa

from benchmarks.support.report import line, percentiles
from winnow.db import tables
from winnow.db.columns import hash_key
from winnow.db.content import feeds, sources, vectors
from winnow.domain.clock import system_clock
from winnow.domain.sources import Visibility
from winnow.ingest.parse.feeds import parse_feed

FEEDS = 5000


@asynccontextmanager
async def feed_server(folder):
    server = await asyncio.create_subprocess_exec(
        *(
            sys.executable,
            "-m",
            "benchmarks.support.feed_server",
            next(folder.glob("posts.jsonl*")),
        ),
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        address = (await server.stdout.readline()).decode().strip()
        async with httpx.AsyncClient(base_url=f"http://{address}", trust_env=False) as client:
            yield client
    finally:
        server.terminate()
        await server.wait()


async def add_feeds(database, client):
    """They fall due together, when the transaction commits."""
    now = system_clock()
    async with database.transaction() as tx:
        for number in range(FEEDS):
            response = await client.get(f"/feeds/{number}")
            source = await feeds.register(tx, str(response.url), now)
            await sources.set_title(tx, source.id, f"Feed {number}")
            await sources.set_audience(tx, source.id, Visibility.EVERYONE)
            entries = parse_feed(response.content, now=now, address=str(response.url)).entries
            keys = {hash_key(key) for entry in entries for key in entry.keys}
            rows = [{"source_id": source.id, "key_digest": key} for key in keys]
            await tx.execute(tables.post_keys.insert(), rows)
        await tx.execute(tables.feeds.update().values(fetched_at=now))
    return now


async def measure(database, crowd, folders, rate, usual):
    async with feed_server(folders[0]) as client:
        added = await add_feeds(database, client)
        start, polling = time.perf_counter(), asyncio.create_task(_all_polled(database, added))
        seconds, _ = await crowd.tap(rate, lambda _: polling.done())
    taken, new_posts = polling.result()
    figure = f"{taken - start:.0f} s, with {new_posts} new posts embedded"
    line(f"{FEEDS:,} feeds polled", figure, "≤ 600 s", taken - start <= 600)
    ratio = np.quantile(seconds, 0.95) / np.quantile(usual, 0.95)
    line("taps meanwhile", f"{percentiles(seconds)}, {ratio:.2f}×", "p95 ≤ 2×", ratio <= 2)


async def _all_polled(database, added):
    waiting = sa.select(sa.func.count()).where(tables.feeds.c.fetched_at == added)
    new = sa.select(sa.func.count()).where(tables.posts.c.stored_at > added)
    while True:
        await asyncio.sleep(2)
        async with database.transaction() as tx:
            if not (await tx.scalar(waiting) or await vectors.backlog(tx, 1)):
                return time.perf_counter(), await tx.scalar(new)
