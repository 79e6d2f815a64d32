"""One guarded HTTP request with a bounded answer.

This uses httpx's transport without its client, which would keep cookies, take proxies from the
environment, log every address and decompress without a bound.
"""

import ssl
import zlib
from base64 import b64encode
from collections.abc import Mapping
from contextlib import aclosing
from dataclasses import dataclass

import httpx

from sources.addresses import host_of, is_telegram
from sources.errors import Fault, SourceError
from sources.guard import AddressGuard

_HEADERS = {
    "User-Agent": "Winnow (self-hosted feed reader for Telegram)",
    "Accept": "application/rss+xml, application/atom+xml, application/feed+json, */*;q=0.8",
    "Accept-Encoding": "gzip",
}
# Short enough that a dead address leaves time for the host's next one.
_CONNECT_SECONDS = 10.0
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: httpx.Headers
    charset: str | None
    body: bytes
    """Empty unless the request succeeded."""


class GuardedTransport:
    def __init__(self, guard: AddressGuard, max_bytes: int) -> None:
        self._guard = guard
        self._max_bytes = max_bytes
        # The pool sees only IP addresses, so a kept connection could serve another host's name
        # without that name's certificate having been checked.
        self._transport = httpx.AsyncHTTPTransport(
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0)
        )

    async def get(self, address: str, headers: Mapping[str, str]) -> Reply:
        if is_telegram(address):
            raise SourceError(Fault.TELEGRAM)
        try:
            async with aclosing(await self._send(httpx.URL(address), headers)) as response:
                body = await self._read(response) if response.is_success else b""
        except (httpx.HTTPError, OSError, zlib.error) as error:
            raise SourceError(_fault(error)) from None
        return Reply(response.status_code, response.headers, response.charset_encoding, body)

    async def aclose(self) -> None:
        await self._transport.aclose()

    async def _send(self, url: httpx.URL, extra_headers: Mapping[str, str]) -> httpx.Response:
        host, port = host_of(str(url))
        headers = {"Host": url.netloc.decode(), **_HEADERS, **extra_headers}
        if url.userinfo:
            credentials = b64encode(f"{url.username}:{url.password}".encode())
            headers["Authorization"] = f"Basic {credentials.decode()}"
        extensions = {"sni_hostname": host, "timeout": {"connect": _CONNECT_SECONDS}}

        async def send_to(ip: str) -> httpx.Response:
            # Connecting to the very address that was checked leaves DNS no second answer to give.
            pinned = url.copy_with(host=ip)
            request = httpx.Request("GET", pinned, headers=headers, extensions=extensions)
            return await self._transport.handle_async_request(request)

        *others, last = await self._guard.resolve(host, port)
        for ip in others:
            try:
                return await send_to(ip)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                if _fault(error) is Fault.CERTIFICATE:
                    raise
        return await send_to(last)

    async def _read(self, response: httpx.Response) -> bytes:
        encoding = response.headers.get("Content-Encoding", "").lower()
        compressed = encoding in ("gzip", "x-gzip", "deflate")
        inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
        body = bytearray()
        async for chunk in response.aiter_raw():
            room = self._max_bytes + 1 - len(body)
            body += inflater.decompress(chunk, room) if compressed else chunk
            if max(len(body), response.num_bytes_downloaded) > self._max_bytes:
                raise SourceError(Fault.TOO_LARGE, limit=f"{self._max_bytes:,} bytes")
        if compressed and not inflater.eof:
            raise SourceError(Fault.UNREACHABLE)
        return bytes(body)


def _fault(error: BaseException) -> Fault:
    if isinstance(error, httpx.TimeoutException):
        return Fault.TIMEOUT
    if isinstance(error, ssl.SSLCertVerificationError):
        return Fault.CERTIFICATE
    cause = error.__cause__ or error.__context__
    return _fault(cause) if cause else Fault.UNREACHABLE
