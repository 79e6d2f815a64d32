from datetime import UTC, datetime, timedelta
from random import Random

import pytest
import sqlalchemy as sa

from jobs.collect import FeedPoller
from tests.support.web_server import WebServer, rss
from winnow.db import tables
from winnow.db.accounts import readers
from winnow.db.content import sources
from winnow.ingest.http.fetch import Fetcher, FetchLimits
from winnow.ingest.parse.opml import Outline
from winnow.services.polling import FeedStore
from winnow.services.subscriptions import Subscriber, SubscriptionService


class Site:
    """A collector on a clock that the test moves, a web server, and two readers."""

    def __init__(self, database, web, fetcher):
        self.database, self.web = database, web
        self.now = datetime(2026, 3, 20, 12, tzinfo=UTC)
        interval = timedelta(minutes=15)
        store = FeedStore(interval, lambda: self.now, Random(0), lambda: None)
        self.poller = FeedPoller(database, fetcher, store, lambda: self.now)
        self.subscriptions = SubscriptionService(database, fetcher, store, lambda: self.now)

    def publish(self, path, *titles, **options):
        items = [{"title": title, "link": f"https://news.test/{title}"} for title in titles]
        self.web.serve(path, rss("News", items), **options)

    async def new_reader(self, telegram_id):
        async with self.database.transaction() as tx:
            return Subscriber((await readers.admit(tx, telegram_id, "en", self.now)).id, False)

    async def add(self, reader, path):
        return await self.subscriptions.add_feed(reader, self.web.url(path))

    async def queue(self, reader, *addresses):
        outlines = [Outline(self.web.url(one) if one[0] == "/" else one, one) for one in addresses]
        return await self.subscriptions.add_feeds(reader, outlines)

    async def collect(self, minutes_later=20):
        """The paths that the round asked for."""
        self.now += timedelta(minutes=minutes_later)
        self.web.requests.clear()
        await self.poller.run()
        return [request.path for request in self.web.requests]

    async def sources_of(self, reader):
        async with self.database.transaction() as tx:
            listed = await sources.listing(tx, reader.reader_id)
        return [source for source in listed if source.is_own or reader.is_admin]

    async def titles_for(self, reader):
        ids = [source.id for source in await self.sources_of(reader)]
        query = sa.select(tables.posts.c.title).where(tables.posts.c.source_id.in_(ids))
        async with self.database.transaction() as tx:
            return sorted(await tx.scalars(query))


@pytest.fixture
async def site(database):
    limits = FetchLimits(host_gap_seconds=0)
    async with WebServer() as web, Fetcher(lambda: site.now, ["127.0.0.1"], limits) as fetcher:
        site = Site(database, web, fetcher)
        site.ann, site.bob = await site.new_reader(1), await site.new_reader(2)
        yield site
