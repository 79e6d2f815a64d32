"""Adding feeds. A reader's stay private. An admin's go into the shared catalogue, unless the
address looks as if it holds a secret."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from winnow.db.accounts import quotas
from winnow.db.content import feed_reports, feeds, sources
from winnow.db.database import Database, Transaction
from winnow.db.interactions import events
from winnow.domain.events import Action, Event
from winnow.domain.sources import Source, Visibility
from winnow.ingest.addresses import is_telegram, normalise_address
from winnow.ingest.errors import Fault, SourceError
from winnow.ingest.http.fetch import Fetcher
from winnow.ingest.parse.opml import Outline
from winnow.ingest.secrets import holds_secret
from winnow.services.polling import FeedStore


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
    kept_private: int
    """Of an admin's new ones."""
    refused: list[tuple[Outline, SourceError]]


async def add_feed(
    database: Database,
    fetcher: Fetcher,
    store: FeedStore,
    subscriber: Subscriber,
    typed_address: str,
) -> Added:
    """Fetches the address now, and stores it only if a feed is found there."""
    address, now = _checked(typed_address), store.clock()
    is_secret = holds_secret(address)
    async with database.transaction() as tx:
        if source := await _known(tx, subscriber, address):
            if await feeds.has_been_fetched(tx, source.id):
                return await _add(tx, subscriber, source, now, is_secret, is_empty=False)
            # The typed address may be an old redirect that now serves a forgery.
            address = await feeds.address_of(tx, source.id) or address

    fetched = await fetcher.discover(address)
    is_secret |= holds_secret(fetched.address)
    is_empty = not (fetched.feed and fetched.feed.entries)
    async with database.transaction() as tx:
        if not (source := await feeds.known_to(tx, subscriber.reader_id, fetched.lands_on)):
            source = await feeds.register(tx, address, now)
            await store.save(tx, source.id, address, fetched)
            source = await sources.at(tx, address)
            assert source is not None
        added = await _add(tx, subscriber, source, now, is_secret, is_empty)
    store.on_new_posts()
    return added


async def queue_feeds(
    tx: Transaction, subscriber: Subscriber, outlines: Sequence[Outline], now: datetime
) -> Queued:
    """Stores the addresses for the collector, which reports back once it has tried them all."""
    new, kept_private, refused = 0, 0, []
    for outline in outlines:
        try:
            address = _checked(outline.address)
            is_secret = holds_secret(address)
            if is_secret and subscriber.reader_id is None:
                raise SourceError(Fault.SECRET)
        except SourceError as error:
            refused.append((outline, error))
            continue
        source = await _known(tx, subscriber, address) or await feeds.register(tx, address, now)
        if await _subscribe(tx, subscriber, source, now, is_secret, outline.title):
            new += 1
            kept_private += subscriber.is_admin and is_secret
            if subscriber.reader_id is not None:
                await feed_reports.request(tx, subscriber.reader_id, source.id, now)
    await _check_quota(tx, subscriber)
    return Queued(new, len(outlines) - new - len(refused), kept_private, refused)


async def set_shared(
    tx: Transaction, admin_id: int, source_id: int, is_shared: bool, now: datetime
) -> None:
    """A feed that leaves the catalogue stays with this admin, and with whoever added it."""
    await sources.set_audience(
        tx, source_id, Visibility.EVERYONE if is_shared else Visibility.SUBSCRIBERS
    )
    if not (is_shared or await events.is_subscribed(tx, admin_id, source_id)):
        await events.append(tx, [Event(admin_id, now, Action.SUBSCRIBE, source_id=source_id)])


async def _known(tx: Transaction, subscriber: Subscriber, address: str) -> Source | None:
    return await feeds.known_to(tx, subscriber.reader_id, address) or await sources.at(tx, address)


async def _add(
    tx: Transaction,
    subscriber: Subscriber,
    source: Source,
    now: datetime,
    is_secret: bool,
    is_empty: bool,
) -> Added:
    is_new = await _subscribe(tx, subscriber, source, now, is_secret)
    await _check_quota(tx, subscriber)
    return Added(await sources.get(tx, source.id) or source, is_new, is_empty)


async def _subscribe(
    tx: Transaction,
    subscriber: Subscriber,
    source: Source,
    now: datetime,
    is_secret: bool,
    label: str = "",
) -> bool:
    """Returns whether the source is new to the subscriber. One that an admin has made private
    stays so, even if they add it again."""
    reader_id, is_shared = subscriber.reader_id, source.audience is Visibility.EVERYONE
    if reader_id is not None and await events.is_subscribed(tx, reader_id, source.id):
        return False
    if reader_id is None or (subscriber.is_admin and (is_shared or not is_secret)):
        await sources.set_audience(tx, source.id, Visibility.EVERYONE)
        if label:
            await sources.name_if_untitled(tx, source.id, label)
        return not is_shared
    subscription = Event(reader_id, now, Action.SUBSCRIBE, source_id=source.id, text=label or None)
    await events.append(tx, [subscription])
    return True


async def _check_quota(tx: Transaction, subscriber: Subscriber) -> None:
    """Admins have none."""
    if subscriber.is_admin or subscriber.reader_id is None:
        return
    if await feeds.count_added_by(tx, subscriber.reader_id) > quotas.MAX_SOURCES:
        raise quotas.OverQuota("sources", quotas.MAX_SOURCES)


def _checked(typed_address: str) -> str:
    address = normalise_address(typed_address)
    if is_telegram(address):
        raise SourceError(Fault.TELEGRAM)
    return address
