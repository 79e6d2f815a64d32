import socket
from datetime import UTC, datetime

import pytest

from sources.fetch import Fetcher, FetchLimits
from tests.web_server import WebServer


@pytest.fixture
async def web():
    async with WebServer() as server:
        yield server


@pytest.fixture
def dns(monkeypatch):
    """Names resolve only through this table, so no test can reach a real host."""
    table = {}
    numeric = socket.getaddrinfo

    def getaddrinfo(host, port, *_, **__):
        return [
            answer
            for ip in table.get(host, [host])
            for answer in numeric(ip, port, type=socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST)
        ]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return table


@pytest.fixture
def make_fetcher(dns):
    def make(allowed=("127.0.0.1",), **limits):
        limits = FetchLimits(**{"host_gap_seconds": 0, **limits})
        return Fetcher(lambda: datetime(2026, 3, 20, 12, tzinfo=UTC), allowed, limits)

    return make


@pytest.fixture
async def fetcher(make_fetcher):
    async with make_fetcher() as fetcher:
        yield fetcher
