"""Taps through the real processes, under load.

    python -m benchmarks.speed.taps [--worker] [--collecting] [FOLDER...]

Each of 1,000 readers opens the feed, and then they answer their cards in turn, at an even pace of
up to 30 a second. A tap's time runs from when it was due, so a bot that falls behind cannot hide
it. The fake Telegram and Postgres share the cores with the bot.

--worker      ranks in a `winnow worker` beside the bot
--collecting  then adds 5,000 feeds on a local server, and taps on while they are polled
"""

import asyncio
import gc
import random
import re
import sys
import time
from collections import defaultdict
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil

from benchmarks.speed import collecting
from benchmarks.support.fixture_db import READERS, crowded_database
from benchmarks.support.report import data_sets, hardware, line, percentiles
from tests.support.bot_process import winnow
from tests.support.processes import running_worker
from tests.support.telegram.fake import FakeTelegram

RATES, SECONDS = (10, 20, 30), 30
OPENING_AT_ONCE = 3
PATIENCE_SECONDS = 120
TARGET_SECONDS = 0.075
LIMITS_MB = {("bot", 1): 1800, ("bot", 2): 300}
"""By the process, and how many there are."""


class Mailbox(asyncio.Queue):
    """For a chat's unread messages. The fake's own way to wait wakes every waiter at every call,
    which would cost more than the bot does."""

    append = asyncio.Queue.put_nowait

    async def next(self):
        return await asyncio.wait_for(self.get(), PATIENCE_SECONDS)


class Crowd:
    def __init__(self, telegram):
        self._users = [telegram.user(number) for number in range(1, READERS + 1)]
        self._turns, self._cards, self._chance = cycle(self._users), {}, random.Random(0)
        self._turn_of = defaultdict(asyncio.Lock)
        for user in self._users:
            user.unread = Mailbox()

    async def open_feeds(self):
        waiting, seconds = iter(self._users), []

        async def open_in_turn():
            for user in waiting:
                start = time.perf_counter()
                await user.send("/feed")
                self._cards[user] = await user.unread.next()
                seconds.append(time.perf_counter() - start)

        await asyncio.gather(*(open_in_turn() for _ in range(OPENING_AT_ONCE)))
        return seconds

    async def tap(self, rate, is_over):
        """Returns each tap's seconds, and how many cards came a second."""
        start, taps = time.perf_counter(), []
        while not is_over(due := start + len(taps) / rate):
            await asyncio.sleep(due - time.perf_counter())
            taps.append(asyncio.create_task(self._tap(next(self._turns), due)))
        return await asyncio.gather(*taps), len(taps) / (time.perf_counter() - start)

    async def _tap(self, user, due):
        async with self._turn_of[user]:
            await user.press(self._cards[user], self._chance.choice("👍👎⏭"))
            self._cards[user] = await user.unread.next()
        return time.perf_counter() - due


def megabytes(process):
    """What it holds now, and the most that it has held."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return [
        int(re.search(rf"{name}:\s*(\d+)", status)[1]) * 1024 / 1e6 for name in ("VmRSS", "VmHWM")
    ]


def report_memory(processes, when):
    for name, process in processes.items():
        (now, most), limit = megabytes(process), LIMITS_MB.get((name, len(processes)))
        target = f"≤ {limit} MB" if limit else ""
        figure = f"{now:.0f} MB, and at most {most:.0f} MB"
        line(f"memory of the {name} {when}", figure, target, not limit or most <= limit)


async def report_taps(crowd, processes, rate):
    meters, end = (
        [psutil.Process(one.pid) for one in processes.values()],
        time.perf_counter() + SECONDS,
    )
    for meter in meters:
        meter.cpu_percent()
    seconds, held = await crowd.tap(rate, lambda due: due >= end)
    work = " + ".join(f"{10 * meter.cpu_percent() / held:.0f}" for meter in meters)
    figure = f"{percentiles(seconds)}; {held:.1f} cards a second, {work} ms of CPU each"
    target = "p95 ≤ 75 ms" if rate == max(RATES) else ""
    line(f"{rate} taps a second", figure, target, np.quantile(seconds, 0.95) <= TARGET_SECONDS)
    return seconds


@asynccontextmanager
async def serving(telegram, database, *, with_worker):
    """Yields the bot's process, and the worker's or None."""
    own = {"database_url": database.url}
    async with AsyncExitStack() as stack:
        worker, remote = None, {}
        if with_worker:
            worker, remote = await stack.enter_async_context(running_worker(**own))
        aim = {"bot_token": telegram.token, "telegram_api_url": telegram.url}
        bot = await stack.enter_async_context(
            winnow("run", **aim, **own, **remote, allowed_private_hosts="127.0.0.1")
        )
        await bot.logged("Ranking is ready")
        yield bot, worker


async def main(folders, *, with_worker, with_feeds):
    print(f"Taps, {'with a worker' if with_worker else 'in one process'}; {hardware()}")
    async with (
        crowded_database(folders) as database,
        FakeTelegram() as telegram,
        serving(telegram, database, with_worker=with_worker) as (bot, worker),
    ):
        crowd, processes = Crowd(telegram), {"bot": bot} | ({"worker": worker} if worker else {})
        report_memory(processes, "after its start")
        line(f"first cards, {OPENING_AT_ONCE} at once", percentiles(await crowd.open_feeds()))
        usual = await report_taps(crowd, processes, RATES[0])
        report_memory(processes, "with every reader loaded")
        if with_feeds:
            await collecting.measure(database, crowd, folders, RATES[0], usual)
        for rate in RATES[1:]:
            await report_taps(crowd, processes, rate)
        report_memory(processes, "at the end")
        if "plain one" in bot.log:
            line("note", "the queue overflowed, and some cards came from the plain feed")


if __name__ == "__main__":
    gc.disable()  # A collection in this process would be counted against the bot.
    options = {"with_worker": "--worker" in sys.argv, "with_feeds": "--collecting" in sys.argv}
    asyncio.run(main(data_sets(), **options))
