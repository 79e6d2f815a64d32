from datetime import UTC, datetime

import pytest

from tests.support.web_server import WebServer
from winnow.ingest.http.fetch import Fetcher, FetchLimits


@pytest.fixture
async def web():
    async with WebServer() as server:
        yield server


@pytest.fixture
def make_fetcher(dns):
    def make(allowed=("127.0.0.1",), proxy=None, **limits):
        limits = FetchLimits(**{"host_gap_seconds": 0, **limits})
        return Fetcher(lambda: datetime(2026, 3, 20, 12, tzinfo=UTC), allowed, limits, proxy)

    return make


@pytest.fixture
async def fetcher(make_fetcher):
    async with make_fetcher() as fetcher:
        yield fetcher
