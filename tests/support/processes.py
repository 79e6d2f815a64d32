"""Starts `winnow worker` as a real process."""

from contextlib import asynccontextmanager

from tests.support.bot_in_process import free_port
from tests.support.bot_process import winnow

SECRET = "a-secret-for-the-tests-0123456789"


@asynccontextmanager
async def running_worker(*options, **settings):
    """Yields the process, and the settings that point a bot at it."""
    settings = {"worker_listen": free_port(), "worker_secret": SECRET, **settings}
    async with winnow("worker", *options, **settings) as process:
        address = (await process.logged(r"listening at (\S+:\d+)"))[1]
        aim = {"worker_url": f"http://{address}", "worker_secret": settings["worker_secret"]}
        yield process, aim
