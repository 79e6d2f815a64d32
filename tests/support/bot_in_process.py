"""A bot with a quick encoder, wired as `winnow run` wires it but inside the test's process."""

import asyncio
import socket
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from tests.support.factories.logs import started
from winnow.app.settings import Settings
from winnow.app.wiring.receiving import serve
from winnow.app.wiring.services import build_services
from winnow.app.wiring.telegram import open_bot
from winnow.domain.clock import system_clock
from winnow.domain.errors import WinnowError
from winnow.ingest.http.fetch import Fetcher, FetchLimits


@asynccontextmanager
async def bot_in_process(
    telegram, database, encoder, packs=(), private_hosts=("127.0.0.1",), live_posts=1000, **chosen
):
    """Yields its services, and the task in which it serves. `chosen` are further settings."""
    aim = {"bot_token": telegram.token, "telegram_api_url": telegram.url}
    settings = Settings(**aim, access="open", encoder=encoder.name, **chosen)
    async with (
        open_bot(settings) as client,
        Fetcher(system_clock, private_hosts, FetchLimits(host_gap_seconds=0)) as fetcher,
        started(database, encoder, live_posts, system_clock) as recommender,
    ):
        services = build_services(settings, database, recommender, fetcher)
        services = replace(services, packs=list(packs))
        jobs = asyncio.create_task(services.schedule.run())
        serving = asyncio.create_task(serve(settings, client, services))
        try:
            yield services, serving
        finally:
            for task in (serving, jobs):
                task.cancel()
                await asyncio.gather(task, return_exceptions=True)


def stops_with(advice):
    return pytest.RaisesGroup(pytest.RaisesExc(WinnowError, match=advice), flatten_subgroups=True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
