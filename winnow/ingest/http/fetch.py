"""Polls feeds politely, within limits, and never from a private network unless allowed."""

import asyncio
import hashlib
import re
from collections.abc import Collection
from contextlib import aclosing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Self

import httpx

from winnow.domain.clock import Clock
from winnow.ingest.addresses import Host, normalise_address
from winnow.ingest.errors import Fault, SourceError
from winnow.ingest.http.discovery import feed_candidates
from winnow.ingest.http.host_limiter import HostLimiter
from winnow.ingest.http.proxy import Proxy
from winnow.ingest.http.redirects import FetchedPage, FetchSession
from winnow.ingest.http.ssrf import AddressGuard
from winnow.ingest.http.transport import GuardedTransport, Reply
from winnow.ingest.parse.feeds import Feed, parse_feed

MAX_RETRY_AFTER = timedelta(days=1)
_SENDABLE_HEADER = re.compile(r"[ -~]{1,500}")


@dataclass(frozen=True)
class FetchLimits:
    max_bytes: int = 10 * 2**20
    """For each answer, after decompression."""
    seconds: float = 30
    """For all requests of one poll or discovery, without the wait for a host's turn."""
    max_redirects: int = 5
    host_gap_seconds: float = 1.0


@dataclass(frozen=True)
class Validators:
    """What lets a conditional request learn that a feed has not changed."""

    etag: str | None = None
    last_modified: str | None = None
    body_hash: bytes | None = None
    """Tells an unchanged feed even if its server sends it again."""


@dataclass(frozen=True)
class Fetched:
    """The result of polling or discovering a feed."""

    feed: Feed | None
    """None when the feed has not changed since the validators were issued."""
    validators: Validators
    address: str
    """Where to poll from now on: follows permanent redirects and discovery only."""
    lands_on: str
    """The final address after every redirect."""


class Fetcher:
    """Finds and polls feeds, within the limits and never at a forbidden address."""

    def __init__(
        self,
        clock: Clock,
        allowed_private_hosts: Collection[str] = (),
        limits: FetchLimits = FetchLimits(),
        proxy: Proxy | None = None,
    ) -> None:
        self._clock = clock
        self._limits = limits
        guard = AddressGuard(allowed_private_hosts)
        self._turns = HostLimiter(limits.host_gap_seconds, guard.lists)
        self._transport = GuardedTransport(guard, limits.max_bytes, proxy)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._transport.aclose()

    def requests_at_once(self, host: Host) -> int:
        """More callers than this would only wait for their turn."""
        return self._turns.at_once(host)

    async def poll(self, address: str, validators: Validators | None) -> Fetched:
        conditions = _conditions(validators) if validators else {}
        async with self._visit() as visit:
            page = await visit.get(normalise_address(address), conditions)
        if validators and conditions and page.reply.status == HTTPStatus.NOT_MODIFIED:
            return Fetched(None, validators, page.address, page.lands_on)
        renewed = _validators(page.reply)
        if validators and validators.body_hash == renewed.body_hash:
            return Fetched(None, renewed, page.address, page.lands_on)
        return await self._read_feed(page)

    async def discover(self, address: str) -> Fetched:
        """Fetch the feed at this address, or the feed of the page that is there."""
        async with self._visit() as visit:
            page = await visit.get(normalise_address(address), {})
            try:
                return await self._read_feed(page)
            except SourceError as error:
                if error.fault is not Fault.NOT_A_FEED:
                    raise
            for candidate in await asyncio.to_thread(feed_candidates, page):
                try:
                    return await self._read_feed(await visit.get(candidate, {}))
                except SourceError as miss:
                    if miss.fault is Fault.TIMEOUT or miss.status == HTTPStatus.TOO_MANY_REQUESTS:
                        raise
        raise SourceError(Fault.NOT_A_FEED)

    def _visit(self) -> aclosing[FetchSession]:
        limits = self._limits
        return aclosing(
            FetchSession(self._transport, self._turns, limits.seconds, limits.max_redirects)
        )

    async def _read_feed(self, page: FetchedPage) -> Fetched:
        reply, now = page.reply, self._clock()
        if not httpx.codes.is_success(reply.status):
            wait = _retry_after(reply.headers.get("Retry-After", ""), now)
            raise SourceError(Fault.HTTP_STATUS, status=reply.status, retry_after=wait)
        feed = await asyncio.to_thread(
            parse_feed, reply.body, now=now, address=page.lands_on, charset=reply.charset
        )
        return Fetched(feed, _validators(reply), page.address, page.lands_on)


def _conditions(validators: Validators) -> dict[str, str]:
    headers = {"If-None-Match": validators.etag, "If-Modified-Since": validators.last_modified}
    return {name: value for name, value in headers.items() if value}


def _validators(reply: Reply) -> Validators:
    # A value that cannot be sent back would fail every later poll.
    values = (reply.headers.get(name, "") for name in ("ETag", "Last-Modified"))
    etag, modified = (value if _SENDABLE_HEADER.fullmatch(value) else None for value in values)
    return Validators(etag, modified, hashlib.sha256(reply.body).digest())


def _retry_after(header: str, now: datetime) -> timedelta | None:
    """The header holds either seconds or a date."""
    try:
        if header.isdecimal():
            seconds = float(header)
        else:
            date = parsedate_to_datetime(header)
            seconds = (date.replace(tzinfo=date.tzinfo or UTC) - now).total_seconds()
    except (ValueError, OverflowError):
        return None
    return timedelta(seconds=min(max(seconds, 0), MAX_RETRY_AFTER.total_seconds()))
