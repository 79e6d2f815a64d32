"""Taps through the real processes, under load. Usage: [--worker] [--collecting] [FOLDER...]

Each of 1,000 readers opens the feed, and then they answer their cards in turn, at an even 30 a
second. A tap's time runs from when it was due, so a bot that falls behind cannot hide it. The fake
Telegram and Postgres share the cores with the bot.

--worker      ranks in a `winnow worker` beside the bot
--collecting  then adds 5,000 feeds on a local server, and taps on while they are polled
"""

import asyncio
import gc
import random
import sys
import time
from collections import defaultdict
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import cycle

import numpy as np
import psutil

from benchmarks import collecting
from benchmarks.crowd import READERS, crowded_database
from benchmarks.report import data_sets, hardware, line, percentiles
from tests.conversation.bot_process import winnow
from tests.fake_telegram import FakeTelegram
from tests.worker.processes import running_worker

RATE, SECONDS = 30, 60
OPENING_AT_ONCE = 3
TARGET_SECONDS = 0.075


class Crowd:
    def __init__(self, telegram):
        self._users = [telegram.user(number) for number in range(1, READERS + 1)]
        self._turns, self._cards, self._chance = cycle(self._users), {}, random.Random(0)
        self._turn_of = defaultdict(asyncio.Lock)

    async def open_feeds(self):
        waiting, seconds = iter(self._users), []

        async def open_in_turn():
            for user in waiting:
                start = time.perf_counter()
                await user.send("/feed")
                self._cards[user] = await user.next_message()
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
            self._cards[user] = await user.next_message()
        return time.perf_counter() - due


def megabytes(process):
    """The most that it has held at once."""
    with open(f"/proc/{process.pid}/status") as status:  # noqa: PTH123
        return next(int(one.split()[1]) for one in status if one.startswith("VmHWM")) * 1024 / 1e6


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
        crowd = Crowd(telegram)
        line(f"first cards, {OPENING_AT_ONCE} at once", percentiles(await crowd.open_feeds()))
        watched = {"bot": bot, "worker": worker} if worker else {"bot": bot}
        meters = {name: psutil.Process(one.pid) for name, one in watched.items()}
        for meter in meters.values():
            meter.cpu_percent()
        end = time.perf_counter() + SECONDS
        seconds, rate = await crowd.tap(RATE, lambda due: due >= end)
        usual = np.quantile(seconds, 0.95)
        figure = f"{percentiles(seconds)} at {rate:.1f} cards a second"
        line("tap to next card", figure, "p95 ≤ 75 ms", usual <= TARGET_SECONDS)
        for name, meter in meters.items():
            line(f"CPU of the {name}", f"{10 * meter.cpu_percent() / rate:.0f} ms a card")
        held, limit = megabytes(bot), 300 if worker else 1800
        line("memory of the bot", f"{held:.0f} MB at most", f"≤ {limit} MB", held <= limit)
        if worker:
            line("memory of the worker", f"{megabytes(worker):.0f} MB at most")
        if with_feeds:
            await collecting.measure(database, crowd, folders)
        assert "plain one" not in bot.log, bot.log


if __name__ == "__main__":
    gc.disable()  # A collection in this process would be counted against the bot.
    options = {"with_worker": "--worker" in sys.argv, "with_feeds": "--collecting" in sys.argv}
    asyncio.run(main(data_sets(), **options))
