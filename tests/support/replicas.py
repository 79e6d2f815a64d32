"""Workers inside the test's process, on real HTTP, and a small catalogue for them."""

from contextlib import asynccontextmanager
from datetime import timedelta

from starlette.applications import Starlette

from recommender.serving.rpc.client import remote_recommender
from recommender.serving.rpc.server import ranking_route
from tests.support.bot_in_process import free_port
from tests.support.factories.catalogues import ENCODER, TOPICS, topical_texts
from tests.support.factories.logs import START, running
from tests.support.processes import SECRET
from winnow.app.listen_address import Address
from winnow.app.wiring.http import serving
from winnow.app.wiring.monitoring import monitoring_routes, new_registry
from winnow.db.accounts import readers
from winnow.db.content import posts, sources
from winnow.db.interactions import events
from winnow.domain.events import Event
from winnow.domain.posts import Entry
from winnow.domain.sources import SourceKind, Visibility

DATABASE = "the database"
READERS = range(1, 9)
EACH = 10


def about(topic):
    """The ids of the posts of `topical_catalogue`."""
    first = [words[0] for words in TOPICS].index(topic) * EACH + 1
    return list(range(first, first + EACH))


async def topical_catalogue(database):
    async with database.transaction() as tx:
        for reader in READERS:
            await readers.admit(tx, reader, "en", START)
    await publish(database, topical_texts(EACH))


async def publish(database, texts, audience=Visibility.EVERYONE, time=START):
    """Returns the ids of the new source and of its posts."""
    entries = [
        Entry("", text, link(text), time - timedelta(minutes=number), (text,))
        for number, text in enumerate(texts)
    ]
    async with database.transaction() as tx:
        source = await sources.create(tx, SourceKind.FEED, "News", audience)
        return source.id, (await posts.store(tx, source.id, entries, time)).post_ids


def link(text):
    return f"https://news.test/{text.replace(' ', '-')}"


async def log(database, reader, action, post=None, **about):
    async with database.transaction() as tx:
        await events.append(tx, [Event(reader, START, action, post, **about)])


@asynccontextmanager
async def listening(app):
    """Yields the URL."""
    address = Address.parse(str(free_port()))
    async with serving(app, address):
        yield f"http://{address}"


def worker_app(recommender, database=DATABASE):
    registry = new_registry()
    route = ranking_route(recommender, SECRET, database, registry)
    return Starlette(routes=[route, *monitoring_routes(registry, recommender.health)])


@asynccontextmanager
async def replica(database, encoder=ENCODER, **options):
    """Yields a client of it."""
    async with (
        running(database, encoder, **options) as recommender,
        listening(worker_app(recommender)) as url,
        remote_recommender(url, SECRET, DATABASE) as remote,
    ):
        yield remote
