"""A web site on loopback whose pages a test sets and replaces."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from email.utils import format_datetime
from xml.sax.saxutils import escape

from aiohttp import web


@dataclass(frozen=True)
class SeenRequest:
    path: str
    query: str
    headers: Mapping[str, str]


class WebServer:
    """Pages are matched by path, whatever the query. Any other path answers 404."""

    def __init__(self, ssl_context=None):
        self.requests: list[SeenRequest] = []
        self._ssl_context = ssl_context
        self._handlers = {}

    async def __aenter__(self):
        self._closing = asyncio.Event()
        self._runner = web.ServerRunner(web.Server(self._answer, access_log=None))
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=self._ssl_context).start()
        self.port = self._runner.addresses[0][1]
        return self

    async def __aexit__(self, *_):
        self._closing.set()
        await self._runner.cleanup()

    def url(self, path="/", host="127.0.0.1"):
        return f"{'https' if self._ssl_context else 'http'}://{host}:{self.port}{path}"

    def handle(self, path, handler):
        """Answer with an aiohttp handler of the test's own."""
        self._handlers[path.partition("?")[0]] = handler

    def serve(self, path, body, content_type="application/rss+xml", status=200, headers=None):
        headers = {"Content-Type": content_type, **(headers or {})}
        content = body.encode() if isinstance(body, str) else body

        async def answer(request):
            if "ETag" in headers and request.headers.get("If-None-Match") == headers["ETag"]:
                return web.Response(status=304, headers={"ETag": headers["ETag"]})
            return web.Response(body=content, status=status, headers=headers)

        self.handle(path, answer)

    def redirect(self, path, to, status=301):
        self.serve(path, "", status=status, headers={"Location": to})

    def hang(self, path):
        """Begin an answer and never finish it."""

        async def answer(request):
            response = web.StreamResponse()
            await response.prepare(request)
            await response.write(b"<rss>")
            await self._closing.wait()
            return response

        self.handle(path, answer)

    async def _answer(self, request):
        self.requests.append(SeenRequest(request.path, request.query_string, request.headers))
        handler = self._handlers.get(request.path)
        return await handler(request) if handler else web.Response(status=404)


def rss(title, items):
    """An RSS document from dicts of title, link, guid, description and pubDate (or a datetime)."""

    def element(name, value):
        text = format_datetime(value) if isinstance(value, datetime) else str(value)
        return f"<{name}>{escape(text)}</{name}>"

    def item(fields):
        elements = (element(name, value) for name, value in fields.items() if value is not None)
        return f"<item>{''.join(elements)}</item>\n"

    return (
        '<?xml version="1.0" encoding="utf-8"?>\n<rss version="2.0"><channel>\n'
        f"{element('title', title)}\n{''.join(map(item, items))}</channel></rss>\n"
    ).encode()
