import pytest

from tests.support.web_server import WebServer


@pytest.fixture
async def web():
    async with WebServer() as server:
        yield server
