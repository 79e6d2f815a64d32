"""Times every command and main button of a large bot.

    python -m benchmarks.speed.commands DATA_DIR FOLDER...

It drives the real process through the fake Bot API, on the embedded Postgres. The database is
built in DATA_DIR from the data sets' posts, which takes minutes, and is reused by later runs.
"""

import asyncio
import gc
import statistics
import sys
import time
from collections import defaultdict
from contextlib import asynccontextmanager
from pathlib import Path

import asyncpg
from tabulate import tabulate

from benchmarks.support import large_bot
from benchmarks.support.fixture_db import mark_jobs_done
from benchmarks.support.report import hardware
from bot.ui.menus import ADMIN_COMMANDS, READER_COMMANDS
from tests.support.bot_process import running_bot
from tests.support.telegram.fake import FakeTelegram
from winnow.app.settings import Settings
from winnow.app.wiring.database import open_database
from winnow.db.database import connect
from winnow.db.operations import inbox
from winnow.db.pgserver.shared import embedded_postgres
from winnow.db.schema import migrate

LIMIT_MS, CHART_LIMIT_MS = 300, 2000
PAUSE_SECONDS = 0.15  # Keeps under Telegram's ceiling, and lets the bot finish with the last step.
PATIENCE_SECONDS = 120
# One a round, so that no cache has seen it: common words, rare ones and none that any post holds.
PHRASES = (
    *("новости", "python", "quantum computing", "выборы президента", "film"),
    *("как настроить nginx", "said", "axolotl husbandry", "нейросети", "climate change"),
)
# A command, then the buttons that are pressed one after another.
READERS_WALKS = (
    ("/start",),
    ("/feed", "👍", "👎", "⏭", "⋯", "Save"),
    ("/feed", "⋯", "Why this?"),
    ("/feed", "⋯", "More like this"),
    ("/search {phrase}", "▶", "11"),
    ("/saved", "▶"),
    ("/sources", "▶", "Feed", "Follow"),
    ("/sources", "OPML"),
    ("/settings", "Languages"),
    (f"/why {large_bot.link_of(large_bot.POSTS - 800)}",),
    ("/mute {phrase}",),
    ("/mute",),
    ("{phrase}",),
)
ADMINS_WALKS = (
    ("/status", "Chart"),
    ("/sources", "▶", "Feed"),
    ("/readers", "▶", "⛔"),
    ("/reports", "▶", "Remove"),
    ("/broadcast Hello",),
)
STARTING_JOBS = {"retrain", "evaluate"}
"""Left out: they answer before they do anything, and their work would disturb the timings."""
CHARTS = ("reader: /stats", "admin: /status → Chart")


def with_other_commands(walks, commands):
    """Each command of the menu that no walk starts with is timed by itself."""
    walked = {walk[0].split()[0].removeprefix("/") for walk in walks} | STARTING_JOBS
    return [*walks, *((f"/{name}",) for name in commands if name not in walked)]


async def timed_step(database, user, message, step):
    """Returns the seconds until the bot's last word on the step, and the message to go on from."""
    telegram, count, start = user.telegram, len(user.messages), time.perf_counter()
    await (user.press(message, step) if message else user.send(step))
    await telegram.until(lambda: not telegram.unconfirmed, PATIENCE_SECONDS)
    is_busy = True
    while is_busy:
        await asyncio.sleep(PAUSE_SECONDS)
        async with database.transaction() as tx:
            is_busy = bool(await inbox.waiting(tx))
    assert user.written_at > start, f"{step} was not answered"
    return user.written_at - start, user.messages[-1] if len(user.messages) > count else message


async def walk_through(database, users, phrase, timings):
    for role, walks in (
        ("reader", with_other_commands(READERS_WALKS, READER_COMMANDS)),
        ("admin", with_other_commands(ADMINS_WALKS, ADMIN_COMMANDS)),
    ):
        for walk in walks:
            message = None
            for step in walk:
                typed = step.format(phrase=phrase)
                seconds, message = await timed_step(database, users[role], message, typed)
                name = step if step is walk[0] else f"{walk[0].split()[0]} → {step}"
                timings[f"{role}: {name}"].append(1000 * seconds)


async def build_once(settings, folders):
    if not (mark := settings.data_dir / "built").exists():
        if (settings.data_dir / "postgres").exists():
            sys.exit(f"{settings.data_dir} holds another or a half-built database. Name a new one.")
        async with open_database(settings) as database:
            await large_bot.fill(database, folders)
        mark.touch()


@asynccontextmanager
async def copy_of_database(data_dir):
    """So that every run starts from the same state."""
    with embedded_postgres(data_dir / "postgres") as url:
        connection = await asyncpg.connect(url, database="template1")
        await connection.execute("DROP DATABASE IF EXISTS copy")
        await connection.execute("CREATE DATABASE copy TEMPLATE postgres STRATEGY file_copy")
        await connection.close()
        async with connect(url.replace("@/postgres?", "@/copy?")) as database:
            await migrate(database)
            yield database


async def main(data_dir, folders):
    settings, timings = Settings(data_dir=data_dir, database_url=None), defaultdict(list)
    await build_once(settings, folders)
    async with copy_of_database(data_dir) as database, FakeTelegram() as telegram:
        await mark_jobs_done(database)
        users = {"reader": telegram.user(large_bot.READER), "admin": telegram.user(large_bot.ADMIN)}
        # With no age limit the whole live window competes, however old the database is.
        own = {"admin_ids": large_bot.ADMIN, "max_age_hours": 10**6}
        async with running_bot(telegram, data_dir=data_dir, database_url=database.url, **own):
            for phrase in PHRASES:
                await walk_through(database, users, phrase, timings)
    rows = [
        [name, first, statistics.median(later), max(later), "over" * (max(first, *later) > limit)]
        for name, (first, *later) in timings.items()
        for limit in [CHART_LIMIT_MS if name in CHARTS else LIMIT_MS]
    ]
    print(
        f"{large_bot.POSTS:,} posts; a reader of {large_bot.RATINGS:,} ratings and "
        f"{large_bot.OWN_SOURCES} sources, and {large_bot.OTHER_READERS} others; {hardware()}"
    )
    print(tabulate(rows, ["ms", "first", "then median", "worst", ""], floatfmt=".0f"))


if __name__ == "__main__":
    gc.disable()  # A collection in this process would be counted against the bot.
    asyncio.run(main(Path(sys.argv[1]), [Path(folder) for folder in sys.argv[2:]]))
