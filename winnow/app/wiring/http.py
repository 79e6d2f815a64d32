"""Serves an ASGI application inside the running event loop."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext

import uvicorn
from starlette.types import ASGIApp

from winnow.app.listen_address import Address
from winnow.domain.errors import WinnowError

GRACE_SECONDS = 10
KEEP_ALIVE_SECONDS = 75  # Longer than any client's, so that it is never we who close first.


class _Server(uvicorn.Server):
    """A uvicorn server that leaves signals alone."""

    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """The command line handles them, for all that the process runs."""
        return nullcontext()


@asynccontextmanager
async def serving(app: ASGIApp, address: Address) -> AsyncIterator[None]:
    """Listens for the length of the block, and then lets the requests under way finish."""
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server((address.host, address.port), family=family)
    except OSError as error:
        raise WinnowError(f"Cannot listen at {address}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    server = _Server(config)
    with listener:
        task = asyncio.create_task(server.serve([listener]))
        try:
            yield
        finally:
            server.should_exit = True
            await task
