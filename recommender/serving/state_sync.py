"""Keeps a FeatureStore in step with the database."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import islice

from recommender.core.arrays import Rows
from recommender.serving.model_store import LoadedModel
from recommender.serving.resources import ServingResources
from recommender.serving.search.whole_texts import mentioning
from recommender.state.reader import ReaderState
from recommender.state.store import FeatureStore
from winnow.db import change_feed
from winnow.db.change_feed import Changes, SnapshotCursor
from winnow.db.content import vectors
from winnow.db.database import Transaction
from winnow.db.interactions import events
from winnow.domain.events import Event
from winnow.domain.posts import OPENING_CHARS, EmbeddedPosts
from winnow.domain.sources import Visibility

CACHED_READERS = 2000
HEADROOM = 1.25
EVENTS_ON_LOOP = 50  # Applying so few takes less than handing them to a thread.
POSTS_AT_ONCE = 500
CLOCK_SKEW = timedelta(minutes=5)


class StateSync:
    """Its posts only grow. To shed old and erased ones, it is replaced by a newly loaded one."""

    def __init__(
        self, resources: ServingResources, encoder_id: int, dimension: int, model: LoadedModel
    ) -> None:
        self.state = FeatureStore(dimension, resources.scanner(dimension), resources.window.posts)
        self.model = model
        self.posts_lock = asyncio.Lock()
        """Whoever reads the catalogue alongside the ranking holds it, and no post is put then."""
        self.holds_erased_readers = False
        self._resources = resources
        self._encoder_id = encoder_id
        self._cursor = SnapshotCursor("")
        self._loaded = self._held_for_readers = 0
        self._holds_erased_posts = False

    async def load(self, posts: int | None = None) -> None:
        """The whole window, or only so many of its newest posts."""
        size = posts or self._resources.window.posts
        async with self._resources.database.snapshot() as tx:
            await self._apply(tx, await change_feed.live_window(tx, self._encoder_id, size))
        self._loaded = len(self.state.catalogue)

    @property
    def is_due_for_reload(self) -> bool:
        window, held = max(self._resources.window.posts, self._loaded), self._held_for_readers
        is_overgrown = len(self.state.catalogue) - held > HEADROOM * window
        return is_overgrown or self._holds_erased_posts or self.holds_erased_readers

    async def catch_up(self, post_ids: Iterable[int] = ()) -> None:
        """Also brings in these posts from outside the window."""
        async with self._resources.database.snapshot() as tx:
            await self._catch_up(tx)
            await self._hold(tx, post_ids)

    async def readers(self, reader_ids: Collection[int]) -> dict[int, ReaderState]:
        """Catches up, and loads those who are not here. The longest idle make room."""
        known = self.state.readers
        async with self._resources.database.snapshot() as tx:
            await self._catch_up(tx)
            if missing := [reader_id for reader_id in reader_ids if reader_id not in known]:
                known |= await self._load_readers(tx, missing)
            for reader_id in reader_ids:
                for phrase in known[reader_id].preferences.exclusions.values():
                    await self._read_whole_texts(tx, phrase)
        asked = {reader_id: known.pop(reader_id) for reader_id in reader_ids}
        for idle in list(islice(known, max(len(known) + len(asked) - CACHED_READERS, 0))):
            del known[idle]
        known |= asked
        return asked

    async def prepare_for(self, model: LoadedModel, since: int = 0) -> int:
        """Indexes the posts that came after the revision `since`, and returns the one reached. It
        goes in parts, between which new posts can arrive, so the ranking need not pause."""
        catalogue = self.state.catalogue
        async with self.posts_lock:
            rows, reached = catalogue.changed_since(since), catalogue.revision
        for start in range(0, len(rows), POSTS_AT_ONCE):
            async with self.posts_lock, self._resources.database.transaction() as tx:
                await self._index(tx, model, rows[start : start + POSTS_AT_ONCE])
        return reached

    def adopt(self, model: LoadedModel) -> None:
        if model.bundle.history > self.model.bundle.history:
            self.state.readers.clear()  # They are loaded again, with more of their posts.
        self.model = model

    async def _catch_up(self, tx: Transaction) -> None:
        changes = await change_feed.since(tx, self._encoder_id, self._cursor)
        for source in changes.sources:
            if (
                source.audience is Visibility.NOBODY
                and source.id in self.state.catalogue.source_ids
            ):
                self._holds_erased_posts = True
        for reader_id in changes.erased_readers:
            self.state.readers.pop(reader_id, None)
        self.holds_erased_readers |= changes.is_crowd_changed
        await self._apply(tx, changes)

    async def _apply(self, tx: Transaction, changes: Changes) -> None:
        """If this fails half-way it is done again, and applying the same twice changes nothing."""
        if changes.sources:
            async with self.posts_lock:  # A source that changes its audience moves its posts.
                await self._resources.executors.foreground(
                    lambda: self.state.put_sources(changes.sources)
                )
        if changes.posts:
            await self._put(tx, changes.posts)
        log = self._up_to_now(changes.events)
        if len(log) > EVENTS_ON_LOOP:
            await self._resources.executors.foreground(lambda: self.state.apply_all(log))
        else:
            self.state.apply_all(log)
        self._cursor = changes.until

    async def _put(self, tx: Transaction, posts: EmbeddedPosts) -> None:
        run, post_ids = self._resources.executors.foreground, [post.id for post in posts.posts]
        async with self.posts_lock:
            await run(lambda: self.state.put_posts(posts))
            for start in range(0, len(post_ids), POSTS_AT_ONCE):
                part = post_ids[start : start + POSTS_AT_ONCE]
                # A post may be answered before it gets here: an import embeds after it logs.
                if past := await events.answers_to(tx, part):
                    await run(partial(self.state.recall, self._up_to_now(past)))
                await self._index(tx, self.model, self.state.catalogue.rows(part))

    def _up_to_now(self, log: list[Event]) -> list[Event]:
        """An event that a fast clock dated would make all that follow it look old."""
        now = self._resources.clock()
        return [replace(one, time=now) if one.time > now + CLOCK_SKEW else one for one in log]

    async def _read_whole_texts(self, tx: Transaction, phrase: str) -> None:
        catalogue = self.state.catalogue
        mentions, revision = catalogue.later_mentions.of(phrase), catalogue.revision
        rows = catalogue.changed_since(mentions.revision)
        is_cut = catalogue.lengths[rows, 1] >= OPENING_CHARS
        post_ids = catalogue.post_ids[rows[is_cut]].tolist()
        found = await mentioning(tx, self._resources.executors, phrase, post_ids)
        mentions.rows = mentions.rows.difference(rows.tolist()).union(
            catalogue.rows(found).tolist()
        )
        mentions.revision = revision

    async def _index(self, tx: Transaction, model: LoadedModel, rows: Rows) -> None:
        catalogue = self.state.catalogue
        if model.tuned:
            await model.tuned.index(tx, catalogue, catalogue.post_ids[rows].tolist())
        if model.bundle.networks:
            await self._resources.executors.foreground(lambda: model.bundle.index(catalogue, rows))

    async def _load_readers(self, tx: Transaction, reader_ids: list[int]) -> dict[int, ReaderState]:
        """Posts that they answered come too, even if they have left the window."""
        pasts = defaultdict(list)
        for event in await events.of_readers(tx, reader_ids):
            pasts[event.reader_id].append(event)
        loaded = {one: ReaderState.after(one, pasts[one]) for one in reader_ids}
        needed: set[int] = set()
        for reader in loaded.values():
            # Twice the history, since the daily vector reads a window that ends at midnight.
            needed.update(islice(reversed(reader.steps), 2 * self.model.bundle.history))
            needed.update(reader.latest_answers())
        await self._hold(tx, needed)
        return loaded

    async def _hold(self, tx: Transaction, post_ids: Iterable[int]) -> None:
        if missing := [post for post in post_ids if post not in self.state.catalogue.row_of]:
            old = await vectors.of_posts(tx, self._encoder_id, missing)
            await self._put(tx, old)
            self._held_for_readers += len(old.posts)
