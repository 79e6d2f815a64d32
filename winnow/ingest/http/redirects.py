"""The requests of one poll or discovery: their redirects, turns and shared deadline."""

import asyncio
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass
from http import HTTPStatus

import httpx

from winnow.ingest.addresses import Host, host_of, normalise_address
from winnow.ingest.errors import Fault, SourceError
from winnow.ingest.http.host_limiter import HostLimiter
from winnow.ingest.http.transport import GuardedTransport, Reply

_PERMANENT = (HTTPStatus.MOVED_PERMANENTLY, HTTPStatus.PERMANENT_REDIRECT)
_TEMPORARY = (HTTPStatus.FOUND, HTTPStatus.SEE_OTHER, HTTPStatus.TEMPORARY_REDIRECT)


@dataclass(frozen=True, slots=True)
class FetchedPage:
    """The response at the end of a chain of redirects."""

    reply: Reply
    address: str
    """Where the permanent redirects at the start of the chain lead."""
    lands_on: str


class FetchSession:
    """The requests of one poll or discovery, which share a time limit."""

    def __init__(
        self, transport: GuardedTransport, turns: HostLimiter, seconds: float, max_redirects: int
    ) -> None:
        self._transport = transport
        self._turns = turns
        self._seconds = seconds
        self._seconds_left = seconds
        self._max_redirects = max_redirects
        self._turn = AsyncExitStack()
        self._host: Host | None = None

    async def get(self, address: str, headers: Mapping[str, str]) -> FetchedPage:
        current, moved_for_good = address, True
        for _ in range(self._max_redirects + 1):
            reply = await self._request(current, headers)
            if reply.status not in _PERMANENT + _TEMPORARY or "Location" not in reply.headers:
                return FetchedPage(reply, address, current)
            current = follow(current, reply.headers["Location"])
            moved_for_good = moved_for_good and reply.status in _PERMANENT
            if moved_for_good:
                address = current
        raise SourceError(Fault.TOO_MANY_REDIRECTS, limit=str(self._max_redirects))

    async def aclose(self) -> None:
        await self._turn.aclose()

    async def _request(self, address: str, headers: Mapping[str, str]) -> Reply:
        host = host_of(address)
        if host != self._host:
            # Holding one turn at most, two visits that redirect to each other cannot deadlock.
            await self._turn.aclose()
            await self._turn.enter_async_context(self._turns.turn(host))
            self._host = host
        loop = asyncio.get_running_loop()
        deadline = loop.time() + self._seconds_left
        try:
            async with asyncio.timeout_at(deadline):
                return await self._transport.get(address, headers)
        except TimeoutError:
            raise SourceError(Fault.TIMEOUT, limit=f"{self._seconds:g} seconds") from None
        finally:
            self._seconds_left = deadline - loop.time()


def follow(address: str, reference: str) -> str:
    """Where a redirect or link leads. Credentials go along only within their own origin."""
    origin = httpx.URL(address)
    try:
        joined = origin.copy_with(userinfo=b"").join(reference.strip())
    except (httpx.InvalidURL, ValueError):
        raise SourceError(Fault.INVALID_ADDRESS) from None
    target = httpx.URL(normalise_address(str(joined)))
    same_origin = target.netloc == origin.netloc and target.scheme in (origin.scheme, "https")
    if same_origin and not target.userinfo:
        target = target.copy_with(userinfo=origin.userinfo)
    return normalise_address(str(target))
