"""Watches the memory of the bot and the worker under a steady load.

    python -m benchmarks.reliability.soak [--minutes 30] [--encoder NAME]
        [--no-worker] [--webhook] [--seed 0]

The slope is fitted to the second half, by when the caches are full and a model has been trained.
It exits with status 1 if a promise is broken.
"""

import asyncio
import sys

import numpy as np
import psutil
from tabulate import tabulate

from benchmarks.reliability import invariants
from benchmarks.support.deployment import deployed, parser

SAMPLES = 30
TRAINING_MINUTES = 5


async def watch(services, minutes):
    """Each row is the minute, and then each service's resident megabytes."""
    processes, rows = [psutil.Process(one.process.pid) for one in services], []
    print("minute", *(f"{one.command:>8}" for one in services))
    for sample in range(1, SAMPLES + 1):
        await asyncio.sleep(60 * minutes / SAMPLES)
        minute, sizes = (
            minutes * sample / SAMPLES,
            [one.memory_info().rss / 2**20 for one in processes],
        )
        print(f"{minute:6.1f}", *(f"{size:8.1f}" for size in sizes), flush=True)
        rows.append((minute, *sizes))
    return np.array(rows)


async def main(options):
    async with deployed(options, train_hours=TRAINING_MINUTES / 60) as deployment:
        services = deployment.services
        async with asyncio.TaskGroup() as tasks:
            load = tasks.create_task(deployment.load.run())
            rows = await watch(services, options.minutes)
            load.cancel()
        await invariants.settle(deployment)
        tallies = await invariants.tally(deployment)
    late = rows[SAMPLES // 2 :]
    slopes, _ = np.polyfit(late[:, 0], late[:, 1:], 1)
    table = zip((one.command for one in services), rows[:, 1:].max(axis=0), slopes, strict=True)
    print(tabulate(table, headers=["winnow", "most MB", "MB a minute"], floatfmt=".2f"), "\n")
    return invariants.report(tallies | invariants.tally_processes(services))


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--minutes", type=float, default=30)
    sys.exit(not asyncio.run(main(arguments.parse_args())))
