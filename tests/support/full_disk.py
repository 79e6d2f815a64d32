"""Fills the small file system that it is given, under a writer. `test_embedded` runs it."""

import asyncio
import logging
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from tests.support.rows import ask, connected, eventually
from winnow.app.settings import Settings
from winnow.app.wiring.database import open_database
from winnow.db.errors import is_transient
from winnow.db.pgserver import shared
from winnow.db.pgserver.server import Server


def fill(ballast):
    with suppress(OSError), ballast.open("ab", buffering=0) as file:
        while True:
            file.write(bytes(2**16))


async def write_until_refused(url, confirmed):
    async with connected(url) as connection:
        for number in count():
            await connection.execute("INSERT INTO alerts VALUES ($1)", f"{number:0999}")
            confirmed.append(number)


async def main(disk):
    confirmed, has_failed = [], asyncio.Event()
    loop = asyncio.get_running_loop()

    def note(record):
        if record.levelno == logging.ERROR:
            loop.call_soon_threadsafe(has_failed.set)
        return True

    shared.log.addFilter(note)
    shared.WATCH_SECONDS = 0.05
    async with open_database(Settings(data_dir=disk)) as database:
        await ask(database.url, "INSERT INTO bans VALUES (7)")
        fill(disk / "ballast")
        with pytest.raises(Exception, match="No space left") as refusal:
            await write_until_refused(database.url, confirmed)
        assert is_transient(refusal.value)

        with shared._control(disk / "postgres"):  # Keeps the watch from the space that it frees.
            Server(disk / "postgres").stop()
            fill(disk / "ballast")
        await has_failed.wait()
        (disk / "ballast").unlink()
        assert await eventually(database.url, "TABLE bans") == 7
        assert await ask(database.url, "SELECT count(*) FROM alerts") == len(confirmed)


if __name__ == "__main__":
    asyncio.run(asyncio.wait_for(main(Path(sys.argv[1])), 60))
