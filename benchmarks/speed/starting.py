"""How soon the program answers, with a stopped embedded Postgres to start.

python -m benchmarks.speed.starting [FOLDER...]
"""

import asyncio
import statistics
import subprocess
import sys
import time

import asyncpg

from benchmarks.support.fixture_db import crowded_database, home
from benchmarks.support.report import data_sets, hardware, line
from tests.support.bot_process import winnow
from tests.support.telegram.fake import FakeTelegram
from winnow.db.pgserver.shared import embedded_postgres

ROUNDS = 3


def seconds_of(*arguments):
    def once():
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(ROUNDS))


async def restart(data_dir, reader, command):
    """The seconds until a command that was waiting is answered, and until the models serve."""
    async with FakeTelegram() as telegram:
        aim = {"bot_token": telegram.token, "telegram_api_url": telegram.url}
        user, start = telegram.user(reader), time.perf_counter()
        await user.send(command)
        async with winnow("run", **aim, data_dir=data_dir) as bot:
            await user.next_message()
            answered = time.perf_counter() - start
            await bot.logged("Ranking is ready")
            return answered, time.perf_counter() - start


async def as_the_default_database(folders):
    async with crowded_database(folders):
        pass
    with embedded_postgres(home(folders) / "postgres") as url:
        connection = await asyncpg.connect(url, database="template1")
        await connection.execute("DROP DATABASE postgres WITH (FORCE)")
        await connection.execute("ALTER DATABASE copy RENAME TO postgres")
        await connection.close()


async def main(folders):
    await as_the_default_database(folders)
    print(f"Starting; {hardware()}")
    helped, importing = seconds_of("-m", "winnow", "--help"), seconds_of("-c", "import aiogram")
    line("winnow --help", f"{helped:.2f} s", "< 0.5 s", helped < 0.5)
    line("importing aiogram", f"{importing:.2f} s")
    for command in ("/help", "/feed"):
        runs = [await restart(home(folders), 1, command) for _ in range(ROUNDS)]
        answered, ready = map(statistics.median, zip(*runs, strict=True))
        figure = f"{answered:.2f} s, {answered - importing:+.2f} s"
        line(f"the answer to {command}", figure, "≤ +2 s", answered - importing <= 2)
    line("the models serve", f"{ready:.1f} s")


if __name__ == "__main__":
    asyncio.run(main(data_sets()))
