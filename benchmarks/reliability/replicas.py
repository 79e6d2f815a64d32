"""Two worker replicas on a local Ray cluster, one of which is killed under a steady load of taps.

    python -m benchmarks.reliability.replicas [--encoder NAME] [--rate N] [--seconds N]

Ray listens on every interface, so this runs in a network namespace that has loopback alone. That
takes Linux and root, and the encoder must have been downloaded before.
"""

import argparse
import asyncio
import os
import sys
import tempfile
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from time import monotonic

import numpy as np
import psutil

from jobs.embed import embed_backlog
from recommender.serving.rpc.client import remote_recommender
from tests.support.processes import running_worker
from winnow.app.commands.demo import SAMPLES
from winnow.app.commands.transfer import store_path
from winnow.app.settings import Settings
from winnow.app.wiring.database import open_database
from winnow.db.accounts import readers
from winnow.db.change_feed import database_identity
from winnow.db.interactions import events
from winnow.domain.clock import system_clock
from winnow.domain.errors import RankingUnavailable
from winnow.domain.events import Action, Event

READERS = 100
INTERESTS = ("space", "football", "cooking", "programming", "music")


@dataclass
class Tap:
    start: float
    seconds: float
    has_failed: bool
    is_stale: bool


class Audience:
    """Each reader answers a card and asks for the next, which either replica may choose."""

    def __init__(self, database, recommender):
        self.taps = []
        self._database, self._recommender = database, recommender
        self._shown, self._turns = defaultdict(set), defaultdict(asyncio.Lock)

    async def join(self):
        async with self._database.transaction() as tx:
            for reader in range(1, READERS + 1):
                await readers.admit(tx, reader, "en", system_clock())
        for reader in range(1, READERS + 1):
            await self._log(reader, Action.ADD_INTEREST, text=INTERESTS[reader % len(INTERESTS)])
            for _ in range(2):
                await self._tap(reader)
        self.taps.clear()

    async def keep_tapping(self, rate, done):
        """On a timetable, so that a slow answer holds back no later request. A reader taps ten
        times in a row, which leaves a replica no time to hear of a tap by chance."""
        start = monotonic()
        async with asyncio.TaskGroup() as tasks:
            for number in count():
                await asyncio.sleep(start + number / rate - monotonic())
                if done.is_set():
                    return
                tasks.create_task(self._tap(1 + number // 10 % READERS))

    async def _tap(self, reader):
        start, pick, has_failed = monotonic(), None, False
        async with self._turns[reader]:
            try:
                pick = await self._recommender.next(reader)
            except RankingUnavailable as error:
                print(error, flush=True)
                has_failed = True
            is_stale = bool(pick) and pick.post_id in self._shown[reader]
            self.taps.append(Tap(start, monotonic() - start, has_failed, is_stale))
            if pick:
                self._shown[reader].add(pick.post_id)
                answer = Action.SKIP if pick.post_id % 3 else Action.LIKE
                await self._log(reader, Action.SHOWN, answer, post_id=pick.post_id)

    async def _log(self, reader, *actions, **about):
        async with self._database.transaction() as tx:
            await events.append(tx, [Event(reader, system_clock(), a, **about) for a in actions])


def descendants(title=""):
    """Only this process's own. Ray names each of its processes for what it is doing."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            found += [process] * (title in " ".join(process.cmdline()))
    return found


def megabytes(processes):
    return sum(one.memory_full_info().pss for one in processes) / 2**20


async def measure(options, folder):
    settings = Settings(_env_file=None, data_dir=folder)
    chosen = {"data_dir": folder, "encoder": options.encoder or settings.encoder}
    async with open_database(settings) as database:
        await store_path(settings, database, SAMPLES, shift_to_now=True)
        async with database.transaction() as tx:
            identity = await database_identity(tx)
        start = monotonic()
        async with (
            running_worker("--replicas", "2", **chosen) as (worker, aim),
            remote_recommender(aim["worker_url"], aim["worker_secret"], identity) as recommender,
        ):
            print(f"Two replicas were listening after {monotonic() - start:.0f} s", flush=True)
            await embed_backlog(recommender)
            audience = Audience(database, recommender)
            await audience.join()
            killed, back = await kill_one_under_load(audience, worker, options)
            report(audience.taps, killed, back)
            everything, replicas = descendants(), descendants("ray::ServeReplica")
            print(
                f"Memory (PSS): {megabytes(everything):.0f} MB with Ray's own processes, of which "
                f"the {len(replicas)} replicas hold {megabytes(replicas):.0f} MB"
            )
            start, status = monotonic(), await worker.stop()
            _, left = psutil.wait_procs(everything, 5)
            took = monotonic() - start
            print(f"SIGTERM: exit status {status} after {took:.0f} s, {len(left)} processes left")


async def kill_one_under_load(audience, worker, options):
    """Returns when it was killed, and when its successor was ready."""
    done = asyncio.Event()
    load = asyncio.create_task(audience.keep_tapping(options.rate, done))
    await asyncio.sleep(options.seconds)
    descendants("ray::ServeReplica")[0].kill()
    killed = monotonic()
    await worker.logged(r"(?s)(Replica \d+ is ready.*){3}")
    back = monotonic()
    await asyncio.sleep(options.seconds)
    done.set()
    await load
    return killed, back


def report(taps, killed, back):
    print(f"{'':8}{'requests':>9}{'failed':>8}{'stale':>7}{'p50 ms':>8}{'p95 ms':>8}{'max ms':>8}")
    spans = {"before": (0, killed), "during": (killed, back), "after": (back, np.inf)}
    for name, (start, end) in spans.items():
        part = [tap for tap in taps if start <= tap.start < end]
        failed, stale = sum(tap.has_failed for tap in part), sum(tap.is_stale for tap in part)
        times = np.percentile([1000 * tap.seconds for tap in part], [50, 95, 100])
        print(f"{name:8}{len(part):9}{failed:8}{stale:7}" + "".join(f"{t:8.0f}" for t in times))
    print(f"The killed replica was replaced after {back - killed:.0f} s")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--encoder", help="default: the bot's")
    parser.add_argument("--rate", type=float, default=10, help="taps a second")
    parser.add_argument("--seconds", type=float, default=20, help="before and after the outage")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.isolated:
        again = [sys.executable, "-m", __spec__.name, *sys.argv[1:], "--isolated"]
        script = 'ip link set lo up && exec "$@"'
        os.execvp("unshare", ["unshare", "-n", "sh", "-c", script, "sh", *again])
    if [name for name, stats in psutil.net_if_stats().items() if stats.isup] != ["lo"]:
        sys.exit("This network namespace has more than loopback.")
    for name in [name for name in os.environ if name.upper().startswith(("WINNOW_", "RAY_"))]:
        del os.environ[name]
    os.environ["HF_HUB_OFFLINE"] = "1"
    with tempfile.TemporaryDirectory(prefix="winnow-replicas-") as folder:
        os.chdir(folder)  # Away from the developer's own `.env`.
        asyncio.run(measure(options, Path(folder)))


if __name__ == "__main__":
    main()
