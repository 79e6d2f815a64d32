"""Many distinct RSS feeds on loopback, for timing the collector. Run it as its own process:

    python -m benchmarks.support.feed_server POSTS.jsonl[.gz] [--feeds 5000] [--port 0]

Once it listens, it prints its HOST:PORT, which is the value for WINNOW_ALLOWED_PRIVATE_HOSTS.

    /feeds/N      feed N, from 0: the newest 20 items, without an ETag or a Last-Modified
    /feeds.opml   all the feeds, for `winnow import`
    /polls        how many feeds have been served so far

A feed's every request is its next round, and in each round but the first a tenth of the feeds gain
one item. The others repeat their last answer byte for byte.
"""

import argparse
import socket
from collections.abc import Sequence
from datetime import datetime, timedelta
from email.utils import format_datetime
from pathlib import Path
from xml.sax.saxutils import escape

from aiohttp import web

from winnow.domain.clock import Clock, system_clock
from winnow.ingest.dataset import PostRecord, read_posts
from winnow.ingest.parse.opml import Outline, write_opml

ITEMS = 20
ROUNDS_PER_ITEM = 10


class Feeds:
    def __init__(self, posts: Sequence[PostRecord], count: int, clock: Clock) -> None:
        self._texts = [(escape(post.title), escape(post.text)) for post in posts]
        self._clock = clock
        past = [clock() - timedelta(hours=ITEMS - item) for item in range(ITEMS)]
        self._dates = [past.copy() for _ in range(count)]
        self._rounds = [0] * count

    async def feed(self, request: web.Request) -> web.Response:
        feed = int(request.match_info["number"])
        if feed >= len(self._rounds):
            raise web.HTTPNotFound
        dates, round_ = self._dates[feed], self._rounds[feed]
        if round_ and (feed + round_) % ROUNDS_PER_ITEM == 0:
            dates.append(self._clock())
        self._rounds[feed] += 1
        newest = reversed(range(len(dates))[-ITEMS:])
        items = "".join(self._item(feed, item, dates[item]) for item in newest)
        channel = f"<title>Feed {feed}</title><link>https://site{feed}.test/</link>{items}"
        document = f'<?xml version="1.0"?><rss version="2.0"><channel>{channel}</channel></rss>'
        return web.Response(text=document, content_type="application/rss+xml")

    async def opml(self, request: web.Request) -> web.Response:
        outlines = (
            Outline(f"http://{request.host}/feeds/{feed}", f"Feed {feed}")
            for feed in range(len(self._rounds))
        )
        return web.Response(body=write_opml("Feeds", outlines), content_type="text/x-opml")

    async def polls(self, _: web.Request) -> web.Response:
        return web.json_response(sum(self._rounds))

    def _item(self, feed: int, item: int, date: datetime) -> str:
        title, text = self._texts[(item * len(self._rounds) + feed + item) % len(self._texts)]
        link = f"https://site{feed}.test/posts/{item}"
        return (
            f"<item><title>{title}</title><link>{link}</link><guid>{link}</guid>"
            f"<pubDate>{format_datetime(date)}</pubDate><description>{text}</description></item>"
        )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("posts", type=Path)
    parser.add_argument("--feeds", type=int, default=5000)
    parser.add_argument("--port", type=int, default=0)
    arguments = parser.parse_args()
    feeds = Feeds(read_posts(arguments.posts), arguments.feeds, system_clock)
    application = web.Application()
    application.router.add_get(r"/feeds/{number:\d+}", feeds.feed)
    application.router.add_get("/feeds.opml", feeds.opml)
    application.router.add_get("/polls", feeds.polls)
    listener = socket.create_server(("127.0.0.1", arguments.port))
    print(f"127.0.0.1:{listener.getsockname()[1]}", flush=True)
    web.run_app(application, sock=listener, access_log=None, print=None)


if __name__ == "__main__":
    main()
