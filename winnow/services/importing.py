"""Stores data sets and feed files in the shared catalogue. Importing twice changes nothing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from recommender.interests.parsing.parser import TooMuchText, read_interests
from winnow.db.content import datasets, posts, sources
from winnow.db.database import Lock, Transaction, lock_until_commit
from winnow.db.interactions import events
from winnow.domain.errors import WinnowError
from winnow.domain.events import Action, Event
from winnow.domain.posts import Entry
from winnow.domain.sources import SourceKind, Visibility
from winnow.ingest.dataset import Dataset, PostRecord, ReaderRecord
from winnow.ingest.parse.feeds import Feed

RESHIFT_AFTER = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Imported:
    """How much an import read, and how much of that was new."""

    posts: int
    new_posts: int
    new_events: int = 0


async def import_feed(
    tx: Transaction, feed: Feed, now: datetime, *, shift_to_now: bool
) -> Imported:
    dates = [entry.published_at for entry in feed.entries if entry.published_at]
    dataset_id, shift = await _dataset_of(tx, feed.entries, dates, now, shift_to_now)
    stored = await _store(tx, dataset_id, feed.title, feed.entries, shift, now)
    return Imported(len(set(stored.post_ids)), stored.new)


async def import_dataset(
    tx: Transaction, dataset: Dataset, now: datetime, *, shift_to_now: bool
) -> Imported:
    times = [post.published_at for post in dataset.posts] + [event.time for event in dataset.events]
    entries = {post.id: _entry(post) for post in dataset.posts}
    dataset_id, shift = await _dataset_of(tx, list(entries.values()), times, now, shift_to_now)

    by_source = defaultdict(list)
    for post in dataset.posts:
        by_source[post.source].append(post.id)
    post_ids: dict[str, int | None] = {}
    new_posts = 0
    for title, ids in by_source.items():
        stored = await _store(tx, dataset_id, title, [entries[one] for one in ids], shift, now)
        post_ids.update(zip(ids, stored.post_ids, strict=True))
        new_posts += stored.new

    aliases = dataset.reader_names()
    reader_ids = await datasets.reader_ids(tx, dataset_id, aliases, now)
    start = min(times, default=now) + shift
    log = [
        *interest_events(dataset.readers, reader_ids, start),
        *dataset.log(reader_ids, post_ids, shift),
    ]
    known = set(await events.of_readers(tx, list(reader_ids.values())))
    new_events = sorted((one for one in log if one not in known), key=lambda one: one.time)
    await events.append_many(tx, new_events)
    return Imported(len(dataset.posts), new_posts, len(new_events))


def interest_events(
    readers: Sequence[ReaderRecord], reader_ids: Mapping[str, int], time: datetime
) -> Iterator[Event]:
    """What the bot would have logged had each reader typed their interests at `time`."""
    for reader in readers:
        try:
            parsed = read_interests(reader.interests)
        except TooMuchText as error:
            raise WinnowError(f"The interests of reader {reader.reader!r}: {error}.") from None
        for action, phrases in (
            (Action.ADD_INTEREST, parsed.interests),
            (Action.ADD_EXCLUSION, parsed.exclusions),
        ):
            yield from (
                Event(reader_ids[reader.reader], time, action, text=text) for text in phrases
            )


def _entry(post: PostRecord) -> Entry:
    # Different sets reuse ids, so an id alone would let one set's post replace another's.
    key = "\n".join([post.id, post.source, post.title, post.text])
    return Entry(post.title, post.text, post.url, post.published_at, (key,))


async def _dataset_of(
    tx: Transaction,
    entries: Sequence[Entry],
    times: Sequence[datetime],
    now: datetime,
    shift_to_now: bool,
) -> tuple[int, timedelta]:
    """The set that the entries belong to, and its shift, which never takes `times` past now."""
    await lock_until_commit(tx, Lock.IMPORT)
    known = await datasets.recognise(tx, {entry.keys[0] for entry in entries})
    room = max(now - max(times, default=now), timedelta())
    if known is None:
        shift = room if shift_to_now else timedelta()
        return await datasets.create(tx, shift), shift
    dataset_id, shift = known
    if room < shift or (shift_to_now and room - shift >= RESHIFT_AFTER):
        await datasets.move(tx, dataset_id, room - shift, now)
        return dataset_id, room
    return dataset_id, shift


async def _store(
    tx: Transaction,
    dataset_id: int,
    source_title: str,
    entries: Sequence[Entry],
    shift: timedelta,
    now: datetime,
) -> posts.StoredPosts:
    source, _ = await sources.find_or_create(
        tx, SourceKind.IMPORT, f"import:{source_title}", source_title, Visibility.EVERYONE
    )
    if source.audience is not Visibility.EVERYONE:
        await sources.set_audience(tx, source.id, Visibility.EVERYONE)
    shifted = [
        replace(entry, published_at=entry.published_at and entry.published_at + shift)
        for entry in entries
    ]
    return await posts.store(tx, source.id, shifted, now, dataset_id)
