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
from ipaddress import ip_address

import httpx
from anyio import BrokenResourceError, EndOfStream
from httpx_socks import AsyncProxyTransport, ProxyConnectionError, ProxyError, ProxyTimeoutError

from winnow.ingest.addresses import host_of, is_telegram
from winnow.ingest.errors import Fault, SourceError
from winnow.ingest.http.proxy import Proxy
from winnow.ingest.http.ssrf import AddressGuard, is_public

_HEADERS = {
    "User-Agent": "Winnow (self-hosted feed reader for Telegram)",
    "Accept": "application/rss+xml, application/atom+xml, application/feed+json, */*;q=0.8",
    "Accept-Encoding": "gzip",
}
# Short enough that a dead address leaves time for the host's next one.
_CONNECT_SECONDS = 10.0
_PROXY_FAULTS = (ProxyConnectionError, ProxyError, ProxyTimeoutError)
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


@dataclass(frozen=True, slots=True)
class Reply:
    """An HTTP response, read in full."""

    status: int
    headers: httpx.Headers
    charset: str | None
    body: bytes
    """Empty unless the request succeeded."""


class GuardedTransport:
    """Makes one HTTP request, to an address that the guard has checked."""

    def __init__(self, guard: AddressGuard, max_bytes: int, proxy: Proxy | None) -> None:
        self._guard = guard
        self._max_bytes = max_bytes
        # The pool sees only IP addresses, so a kept connection could serve another host's name
        # without that name's certificate having been checked.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        self._direct = httpx.AsyncHTTPTransport(limits=limits)
        self._proxy = proxy
        # It always tunnels. httpx's own would let an HTTP proxy choose the address by the name.
        self._tunnel = AsyncProxyTransport.from_url(proxy.url, limits=limits) if proxy else None

    async def get(self, address: str, headers: Mapping[str, str]) -> Reply:
        if is_telegram(address):
            raise SourceError(Fault.TELEGRAM)
        try:
            async with aclosing(await self._send(httpx.URL(address), headers)) as response:
                body = await self._read(response) if response.is_success else b""
        except (
            httpx.HTTPError,
            OSError,
            zlib.error,
            EndOfStream,
            BrokenResourceError,
            *_PROXY_FAULTS,
        ) as error:
            raise SourceError(_fault(error)) from None
        return Reply(response.status_code, response.headers, response.charset_encoding, body)

    async def aclose(self) -> None:
        await self._direct.aclose()
        if self._tunnel:
            await self._tunnel.aclose()

    async def _send(self, url: httpx.URL, extra_headers: Mapping[str, str]) -> httpx.Response:
        host, port = host_of(str(url))
        headers = {"Host": url.netloc.decode(), **_HEADERS, **extra_headers}
        if url.userinfo:
            credentials = b64encode(f"{url.username}:{url.password}".encode())
            headers["Authorization"] = f"Basic {credentials.decode()}"
        extensions = {"sni_hostname": host, "timeout": {"connect": _CONNECT_SECONDS}}

        transport, (*others, last) = await self._route(url.scheme, host, port)

        async def send_to(target: str) -> httpx.Response:
            pinned = url.copy_with(host=target)
            request = httpx.Request("GET", pinned, headers=headers, extensions=extensions)
            return await transport.handle_async_request(request)

        for target in others:
            try:
                return await send_to(target)
            except (httpx.ConnectError, httpx.ConnectTimeout, ProxyError) as error:
                if _fault(error) is Fault.CERTIFICATE:
                    raise
        return await send_to(last)

    async def _route(
        self, scheme: str, host: str, port: int
    ) -> tuple[httpx.AsyncBaseTransport, list[str]]:
        """How to connect, and to what. Connecting to the very address that was checked leaves DNS
        no second answer to give."""
        tunnel = self._tunnel if self._proxy and self._proxy.covers(host) else None
        try:
            addresses = await self._guard.resolve(host, port)
        except SourceError as error:
            is_unknown = error.fault in (Fault.UNREACHABLE, Fault.FAKE_ADDRESS) and "." in host
            if not (tunnel and scheme == "https" and is_unknown):
                raise
            addresses = []
        if tunnel is None or not all(is_public(ip_address(one)) for one in addresses):
            return self._direct, addresses
        # Where a proxy is needed, local DNS is often missing or false. Over TLS the proxy may look
        # the name up, since no request is sent to a server without that name's certificate.
        return tunnel, [host] if scheme == "https" else addresses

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
    if isinstance(error, _PROXY_FAULTS):
        return Fault.PROXY
    if isinstance(error, httpx.TimeoutException):
        return Fault.TIMEOUT
    if isinstance(error, ssl.SSLCertVerificationError):
        return Fault.CERTIFICATE
    cause = error.__cause__ or error.__context__
    return _fault(cause) if cause else Fault.UNREACHABLE
