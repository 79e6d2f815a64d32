"""An HTTP or SOCKS5 proxy on loopback that asks for a password and leads only to one server."""

import asyncio
from base64 import b64encode
from contextlib import closing, suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

USER, PASSWORD = "ann", "hunter2"


class Proxy:
    def __init__(self, url, scheme="socks5", alias=None):
        """`alias` is another host under which the server at `url` is reached."""
        self.is_up = True
        """When false, it hangs up on every caller."""
        self.callers = self.tunnels = 0
        self._scheme, self._target = scheme, urlsplit(url)
        self._known = {self._target.netloc, f"{alias}:{self._target.port}"}
        self._tasks = []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        port = self._server.sockets[0].getsockname()[1]
        self.url = f"{self._scheme}://{USER}:{PASSWORD}@127.0.0.1:{port}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        await asyncio.gather(*self._tasks)

    async def _serve(self, reader, writer):
        self._tasks.append(asyncio.current_task())
        self.callers += 1
        greet = self._greet_http if self._scheme == "http" else self._greet_socks
        with closing(writer), suppress(OSError, EOFError):
            if not self.is_up:
                await reader.read(1000)
            elif await greet(reader, writer) in self._known:
                self.tunnels += 1
                far = await asyncio.open_connection(self._target.hostname, self._target.port)
                await asyncio.gather(_pipe(reader, far[1]), _pipe(far[0], writer))

    async def _greet_http(self, reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        is_known = b64encode(f"{USER}:{PASSWORD}".encode()) in head
        writer.write(b"HTTP/1.1 %s\r\n\r\n" % (b"200 OK" if is_known else b"407 Who are you"))
        return is_known and head.split()[1].decode()

    async def _greet_socks(self, reader, writer):
        async def field(skipped):
            return await reader.readexactly((await reader.readexactly(skipped + 1))[-1])

        await field(1)
        writer.write(b"\5\2")
        is_known = (await field(1), await field(0)) == (USER.encode(), PASSWORD.encode())
        writer.write(bytes([1, not is_known]))
        is_name = (await reader.readexactly(4))[3] == 3
        host = (await field(0)).decode() if is_name else ip_address(await reader.readexactly(4))
        port = int.from_bytes(await reader.readexactly(2))
        writer.write(b"\5\0\0\1" + bytes(6))
        return is_known and f"{host}:{port}"


async def _pipe(reader, writer):
    with closing(writer), suppress(OSError):
        while chunk := await reader.read(2**16):
            writer.write(chunk)
            await writer.drain()
