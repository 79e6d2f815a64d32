"""Kills the bot, the worker and a training run at random moments, under a steady load.

    python -m benchmarks.reliability.faults [--kills 100] [--encoder NAME]
        [--no-worker] [--webhook] [--seed 0]

Postgres is restarted or killed too, and Telegram fails now and then. It exits with status 1 if a
promise is broken.
"""

import asyncio
import os
import signal
import sys
from collections import Counter
from itertools import cycle
from random import Random

from benchmarks.reliability import invariants
from benchmarks.support.deployment import Service, deployed, parser

SECONDS_APART = 5.5
KILLS_A_RESTART = 10
"""Of Postgres."""
ANYBODYS_SHARE = 0.25
"""The other kills spare what is still starting, or little else would ever be hit."""
TRAINING_PAUSE_SECONDS = 5
TELEGRAMS_METHODS = ("getUpdates", "sendMessage", "answerCallbackQuery", "editMessageReplyMarkup")
TELEGRAMS_FAULTS = (
    {"code": 429, "retry_after": 1},
    {"code": 500},
    {"code": 409},
    {"code": 502, "garbage": b"<html>Bad Gateway</html>"},
)


async def kill_one(services, random):
    """Returns what was hit."""
    while not (running := [one for one in services if one.is_running]):  # noqa: ASYNC110
        await asyncio.sleep(0.1)
    at_work = [one for one in running if await one.is_healthy()]
    victim = random.choice(at_work if at_work and random.random() > ANYBODYS_SHARE else running)
    if not victim.is_running:
        return await kill_one(services, random)
    victim.process.kill()
    return f"winnow {victim.command}, {'at work' if victim in at_work else 'not yet serving'}"


def stop_postgres(settings, how):
    """Whichever process notices first starts it again."""
    first_line = (settings.data_dir / "postgres/cluster/postmaster.pid").read_text().split()[0]
    os.kill(int(first_line), how)
    return f"Postgres, by {how.name}"


async def strike(deployment, services, kills, random):
    hit, stops = Counter(), cycle((signal.SIGKILL, signal.SIGINT))
    for number in range(kills):
        await asyncio.sleep(random.uniform(0, 2 * SECONDS_APART))
        method, fault = random.choice(TELEGRAMS_METHODS), random.choice(TELEGRAMS_FAULTS)
        deployment.harness.telegram.fail(method, **fault)
        if number % KILLS_A_RESTART == KILLS_A_RESTART // 2:
            hit[stop_postgres(deployment.settings, next(stops))] += 1
            await asyncio.sleep(random.uniform(0, SECONDS_APART))
        hit[victim := await kill_one(services, random)] += 1
        print(f"Kill {number + 1}: {victim}", flush=True)
    deployment.harness.telegram.recover()
    return hit


async def main(options):
    async with deployed(options) as deployment:
        training = Service("train", deployment.settings)
        services = [*deployment.services, training]
        async with training.kept_up(TRAINING_PAUSE_SECONDS), asyncio.TaskGroup() as tasks:
            load = tasks.create_task(deployment.load.run())
            hit = await strike(deployment, services, options.kills, Random(options.seed))
            load.cancel()
        await invariants.settle(deployment)
        tallies = await invariants.tally(deployment)
    print(*(f"{times:4} × {what}" for what, times in sorted(hit.items())), sep="\n")
    return invariants.report(tallies | invariants.tally_processes(services))


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--kills", type=int, default=100)
    sys.exit(not asyncio.run(main(arguments.parse_args())))
