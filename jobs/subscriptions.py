"""Adding feeds. An admin's go into the shared catalogue; a reader's stay private."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlsplit

from domain.events import Action, Event
from domain.sources import Audience, Source
from jobs.collect import Collector
from sources.addresses import is_telegram, normalise_address
from sources.errors import Fault, SourceError
from sources.opml import Outline
from storage import events, feed_reports, feeds, quotas, sources
from storage.database import Transaction


@dataclass(frozen=True, slots=True)
class Subscriber:
    reader_id: int | None
    """None for the operator at the command line."""
    is_admin: bool


@dataclass(frozen=True, slots=True)
class Added:
    source: Source
    is_new: bool
    """New to this subscriber. Whether others have it is not theirs to learn."""
    is_empty: bool


@dataclass(frozen=True, slots=True)
class Queued:
    new: int
    known: int
    refused: list[tuple[Outline, SourceError]]


async def add_feed(collector: Collector, subscriber: Subscriber, typed_address: str) -> Added:
    """Fetches the address now, and stores it only if a feed is found there."""
    address = _checked(typed_address)
    async with collector.database.transaction() as tx:
        if source := await sources.at(tx, address):
            if await feeds.has_been_fetched(tx, source.id):
                is_new = await _subscribe(tx, subscriber, source, collector.clock())
                await _check_quota(tx, subscriber)
                return Added(source, is_new, is_empty=False)
            # The typed address may be an old redirect that now serves a forgery.
            address = await feeds.address_of(tx, source.id) or address

    fetched = await collector.fetcher.discover(address)
    async with collector.database.transaction() as tx:
        source = await feeds.register(tx, address, _host(address), collector.clock())
        await collector.absorb(tx, source.id, address, fetched)
        source = await sources.at(tx, address)
        assert source is not None
        is_new = await _subscribe(tx, subscriber, source, collector.clock())
        await _check_quota(tx, subscriber)
    collector.on_new_posts()
    return Added(source, is_new, is_empty=not (fetched.feed and fetched.feed.entries))


async def queue_feeds(
    tx: Transaction, subscriber: Subscriber, outlines: Sequence[Outline], now: datetime
) -> Queued:
    """Stores the addresses for the collector, which reports back once it has tried them all."""
    new, refused = 0, []
    for outline in outlines:
        try:
            address = _checked(outline.address)
        except SourceError as error:
            refused.append((outline, error))
            continue
        source = await feeds.register(tx, address, outline.title or _host(address), now)
        if await _subscribe(tx, subscriber, source, now):
            new += 1
            if subscriber.reader_id is not None:
                await feed_reports.request(tx, subscriber.reader_id, source.id, now)
    await _check_quota(tx, subscriber)
    return Queued(new, len(outlines) - new - len(refused), refused)


async def _subscribe(
    tx: Transaction, subscriber: Subscriber, source: Source, now: datetime
) -> bool:
    if subscriber.is_admin or subscriber.reader_id is None:
        await sources.set_audience(tx, source.id, Audience.EVERYONE)
        return source.audience is not Audience.EVERYONE
    if await events.is_subscribed(tx, subscriber.reader_id, source.id):
        return False
    await events.append(
        tx, [Event(subscriber.reader_id, now, Action.SUBSCRIBE, source_id=source.id)]
    )
    return True


async def _check_quota(tx: Transaction, subscriber: Subscriber) -> None:
    """The catalogue has none."""
    if subscriber.is_admin or subscriber.reader_id is None:
        return
    if await feeds.count_added_by(tx, subscriber.reader_id) > quotas.MAX_SOURCES:
        raise quotas.OverQuota("sources", quotas.MAX_SOURCES)


def _checked(typed_address: str) -> str:
    address = normalise_address(typed_address)
    if is_telegram(address):
        raise SourceError(Fault.TELEGRAM)
    return address


def _host(address: str) -> str:
    """A stand-in title. The rest of an address may be a secret."""
    return urlsplit(address).hostname or ""
