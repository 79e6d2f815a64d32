"""Adding feeds. A reader's stay private. An admin's go into the shared catalogue, unless the
address looks as if it holds a secret."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from winnow.db.accounts import quotas
from winnow.db.content import channels, feed_reports, feeds, sources
from winnow.db.content.channels import Channel
from winnow.db.content.sources import ListedSource
from winnow.db.database import Database, Transaction
from winnow.db.interactions import analytics, events
from winnow.db.interactions.analytics import RatingCounts
from winnow.domain.clock import Clock
from winnow.domain.events import Action, Event
from winnow.domain.preferences import Preferences
from winnow.domain.sources import Source, Visibility
from winnow.ingest.addresses import is_telegram, normalise_address
from winnow.ingest.errors import Fault, SourceError
from winnow.ingest.http.fetch import Fetcher
from winnow.ingest.parse.opml import Outline
from winnow.ingest.secrets import holds_secret
from winnow.services.paging import Page
from winnow.services.polling import FeedStore


@dataclass(frozen=True, slots=True)
class Subscriber:
    """Whoever adds a source."""

    reader_id: int | None
    """None for the operator at the command line."""
    is_admin: bool


@dataclass(frozen=True, slots=True)
class AddedFeed:
    """The result of adding one feed."""

    source: Source
    is_new: bool
    """New to this subscriber. Whether others have it is not theirs to learn."""
    is_empty: bool


@dataclass(frozen=True, slots=True)
class QueuedFeeds:
    """The result of adding several feeds, none of which has been fetched yet."""

    new: int
    known: int
    kept_private: int
    """Of an admin's new ones."""
    refused: list[tuple[Outline, SourceError]]


class SourceList(NamedTuple):
    """A page of the sources that a reader gets, with counts of all of them."""

    page: Page[ListedSource]
    ratings: dict[int, RatingCounts]
    """By source: everybody's for an admin, or else the reader's own."""
    preferences: Preferences
    private: int
    shared: int


@dataclass(frozen=True)
class SubscriptionService:
    """Adding, listing, sharing and removing sources."""

    database: Database
    fetcher: Fetcher
    store: FeedStore
    clock: Clock

    async def add_feed(self, subscriber: Subscriber, typed_address: str) -> AddedFeed:
        """Fetches the address now, and stores it only if a feed is found there."""
        address, now = _checked(typed_address), self.clock()
        is_secret = holds_secret(address)
        async with self.database.transaction() as tx:
            if source := await _known(tx, subscriber, address):
                if await feeds.has_been_fetched(tx, source.id):
                    return await _add(tx, subscriber, source, now, is_secret, is_empty=False)
                # The typed address may be an old redirect that now serves a forgery.
                address = await feeds.address_of(tx, source.id) or address

        fetched = await self.fetcher.discover(address)
        is_secret |= holds_secret(fetched.address)
        is_empty = not (fetched.feed and fetched.feed.entries)
        async with self.database.transaction() as tx:
            if not (source := await feeds.known_to(tx, subscriber.reader_id, fetched.lands_on)):
                source = await feeds.register(tx, address, now)
                await self.store.save(tx, source.id, address, fetched)
                source = await sources.at(tx, address)
                assert source is not None
            added = await _add(tx, subscriber, source, now, is_secret, is_empty)
        self.store.on_new_posts()
        return added

    async def add_feeds(self, subscriber: Subscriber, outlines: Sequence[Outline]) -> QueuedFeeds:
        """Leaves the fetching to the collect job."""
        async with self.database.transaction() as tx:
            return await queue_feeds(tx, subscriber, outlines, self.clock())

    async def find(self, reader_id: int, source_id: int) -> ListedSource | None:
        async with self.database.transaction() as tx:
            listed = await sources.listing(tx, reader_id)
        return next((one for one in listed if one.id == source_id), None)

    async def list_sources(self, reader_id: int, is_admin: bool, page_number: int) -> SourceList:
        async with self.database.transaction() as tx:
            preferences = await events.preferences(tx, reader_id)
            listed = await sources.listing(tx, reader_id)
            # What they follow or mute is what they come back for.
            first = preferences.followed | preferences.muted_sources
            first |= {one.id for one in listed if one.is_own or (one.fault and is_admin)}
            listed.sort(key=lambda one: one.is_shared and one.id not in first)
            page, whose = Page.of(listed, page_number), None if is_admin else reader_id
            ratings = await analytics.by_source(tx, (one.id for one in page.items), whose)
        shared = sum(one.is_shared for one in listed)
        return SourceList(page, ratings, preferences, len(listed) - shared, shared)

    async def details(
        self, reader_id: int, is_admin: bool, source_id: int
    ) -> tuple[Preferences, list[RatingCounts]]:
        """The ratings are the reader's own and then, for an admin, everybody's."""
        async with self.database.transaction() as tx:
            raters = [reader_id, None] if is_admin else [reader_id]
            found = [await analytics.by_source(tx, [source_id], whose) for whose in raters]
            preferences = await events.preferences(tx, reader_id)
        return preferences, [one.get(source_id, RatingCounts()) for one in found]

    async def export(self, reader_id: int, is_admin: bool) -> list[Outline]:
        """The catalogue's addresses are for admins only: one may be that of a paid feed."""
        async with self.database.transaction() as tx:
            listed = [one for one in await sources.listing(tx, reader_id) if one.is_own or is_admin]
            addresses = await feeds.addresses(tx, (one.id for one in listed))
        return [Outline(addresses[one.id], one.title) for one in listed if one.id in addresses]

    async def set_shared(
        self, admin_id: int, source: ListedSource, is_shared: bool
    ) -> ListedSource:
        """A feed that leaves the catalogue stays with this admin, and with whoever added it."""
        if not source.is_feed:
            return source
        visibility = Visibility.EVERYONE if is_shared else Visibility.SUBSCRIBERS
        async with self.database.transaction() as tx:
            await sources.set_audience(tx, source.id, visibility)
            if not (is_shared or await events.is_subscribed(tx, admin_id, source.id)):
                event = Event(admin_id, self.clock(), Action.SUBSCRIBE, source_id=source.id)
                await events.append(tx, [event])
        return replace(source, is_shared=is_shared, is_own=source.is_own or not is_shared)

    async def remove(self, reader_id: int, is_admin: bool, source: ListedSource) -> Channel | None:
        """An admin also takes it out of the catalogue. That erases a channel, which is returned so
        that the bot can leave it."""
        async with self.database.transaction() as tx:
            if source.is_own:
                event = Event(reader_id, self.clock(), Action.UNSUBSCRIBE, source_id=source.id)
                await events.append(tx, [event])
            if not (is_admin and source.is_shared):
                return None
            if channel := await channels.of_source(tx, source.id):
                await channels.erase(tx, source.id)
            else:  # Readers who added it themselves keep it.
                await sources.set_audience(tx, source.id, Visibility.SUBSCRIBERS)
            return channel


async def queue_feeds(
    tx: Transaction, subscriber: Subscriber, outlines: Sequence[Outline], now: datetime
) -> QueuedFeeds:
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
    return QueuedFeeds(new, len(outlines) - new - len(refused), kept_private, refused)


async def _known(tx: Transaction, subscriber: Subscriber, address: str) -> Source | None:
    return await feeds.known_to(tx, subscriber.reader_id, address) or await sources.at(tx, address)


async def _add(
    tx: Transaction,
    subscriber: Subscriber,
    source: Source,
    now: datetime,
    is_secret: bool,
    is_empty: bool,
) -> AddedFeed:
    is_new = await _subscribe(tx, subscriber, source, now, is_secret)
    await _check_quota(tx, subscriber)
    return AddedFeed(await sources.get(tx, source.id) or source, is_new, is_empty)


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
