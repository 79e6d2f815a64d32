"""Starts `winnow worker` as a real process."""

import socket
from contextlib import asynccontextmanager

from tests.conversation.bot_process import winnow

SECRET = "a-secret-for-the-tests-0123456789"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@asynccontextmanager
async def running_worker(**settings):
    """Yields the process, and the settings that point a bot at it."""
    settings = {"worker_listen": free_port(), "worker_secret": SECRET, **settings}
    async with winnow("worker", **settings) as process:
        address = (await process.logged(r"listening at (\S+:\d+)"))[1]
        aim = {"worker_url": f"http://{address}", "worker_secret": settings["worker_secret"]}
        yield process, aim
