import threading
from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from recommender.core.arrays import GrowableArray, Mask
from recommender.state.catalogue import LIVE_POSTS, Catalogue
from recommender.state.embedding_index import VectorScanner
from recommender.state.engagement import Engagement, Reach
from recommender.state.likers import Likers
from recommender.state.reader import ReaderState
from winnow.domain.events import ANSWERS, Event, Surface
from winnow.domain.posts import EmbeddedPosts
from winnow.domain.sources import Source, SourceKind, Visibility

OWN_STATISTICS_FROM = 0.25
"""Private posts for each shared one. With fewer, the shared posts' statistics fit well enough."""
VIEWED_POSTS = 80_000


class Crowd(NamedTuple):
    """What all readers have made of the posts."""

    engagement: Engagement
    likers: Likers
    is_shared: Mask
    """By source id."""


class FeatureStore:
    """Posts and events, reduced to what ranking reads. Serving feeds it from the database, and
    training and evaluation from a recorded log, so all three see the same features."""

    def __init__(
        self, dimension: int, scanner: VectorScanner | None = None, window: int = LIVE_POSTS
    ) -> None:
        self.catalogue = Catalogue(dimension, scanner, window)
        self.engagement = Engagement()
        self.likers = Likers(dimension)
        self.sources: dict[int, Source] = {}
        self.readers: dict[int, ReaderState] = {}
        """Only those who were loaded. The others' events count towards engagement alone."""
        self._is_shared = GrowableArray(np.bool_)
        self._views: LRUCache[frozenset[int], Catalogue] = LRUCache(VIEWED_POSTS, len)
        self._views_lock = threading.Lock()

    @property
    def is_shared(self) -> Mask:
        """By source id."""
        return self._is_shared.values

    @property
    def crowd(self) -> Crowd:
        return Crowd(self.engagement, self.likers, self.is_shared)

    def without_events(self) -> "FeatureStore":
        """The same posts and sources, shared and not copied, as if nobody had read anything."""
        blank = copy(self)
        blank.readers, blank.engagement = {}, Engagement()
        blank.likers = Likers(self.catalogue.space.raw.shape[1])
        blank._make_room()
        return blank

    def put_sources(self, sources: Iterable[Source]) -> None:
        has_moved_posts = False
        for source in sources:
            self.sources[source.id], is_shared = source, source.audience is Visibility.EVERYONE
            self._is_shared.put(np.array([source.id]), is_shared)
            has_moved_posts |= self.catalogue.set_private(source.id, not is_shared)
        self._make_room()
        if has_moved_posts:
            self.catalogue.calibrate()
            self._views.clear()
            self._update_reaches()

    def put_posts(self, posts: EmbeddedPosts) -> None:
        live_from = self.catalogue.live_from
        self.catalogue.put(posts)
        self._make_room()
        self._views.clear()
        if self.catalogue.live_from != live_from:
            self._update_reaches()

    def recall(self, past: Iterable[Event]) -> None:
        """What was said about posts before they got here."""
        for event in past:
            self._engage(event)

    def apply_all(self, events: Iterable[Event]) -> None:
        for event in events:
            self.apply(event)

    def apply(self, event: Event) -> None:
        self._engage(event)
        if reader := self.readers.get(event.reader_id):
            reader.apply(event)

    def private_sources_of(self, reader: ReaderState) -> frozenset[int]:
        """Less the reader's examples, which shape their taste and are not shown or counted."""
        added = (self.sources[source_id] for source_id in reader.preferences.subscribed)
        return frozenset(
            source.id
            for source in added
            if source.audience is Visibility.SUBSCRIBERS and source.kind is not SourceKind.EXAMPLES
        )

    def seen_with(self, private_sources: frozenset[int]) -> Mask:
        """The live posts of a reader who has these sources."""
        catalogue = self.catalogue
        is_own = np.isin(catalogue.source_ids, list(private_sources)) & catalogue.private
        return (catalogue.public | is_own) & ~catalogue.removed

    def catalogue_for(self, private_sources: frozenset[int]) -> Catalogue:
        """With statistics that fit what such a reader sees, and owe nothing to anybody else's."""
        if not private_sources:
            return self.catalogue
        with self._views_lock:  # Posts are embedded alongside the ranking.
            if (view := self._views.get(private_sources)) is not None:
                return view
            rows = np.flatnonzero(self.seen_with(private_sources))
            own = np.count_nonzero(self.catalogue.private[rows])
            if own <= OWN_STATISTICS_FROM * (len(rows) - own):
                return self.catalogue
            view = self.catalogue.calibrated_on(rows)
            with suppress(ValueError):  # It is larger than the whole cache.
                self._views[private_sources] = view
            return view

    def _engage(self, event: Event) -> None:
        row = self.catalogue.row_of.get(event.post_id or 0)
        if row is not None and event.action in ANSWERS and event.context is not Surface.FORWARD:
            source_id, time = int(self.catalogue.source_ids[row]), event.time.timestamp()
            reach = Reach.POST if self.is_shared[source_id] else Reach.SOURCE
            reach = Reach.EVERYONE if self.catalogue.is_public(row) else reach
            reader_id = event.reader_id
            if likes := self.engagement.apply(row, source_id, reader_id, event.action, time, reach):
                self.likers.apply(row, reader_id, likes, self.catalogue.space)

    def _update_reaches(self) -> None:
        standings = [self.catalogue.public, self.catalogue.private]
        reaches = np.select(standings, [Reach.EVERYONE, Reach.SOURCE], Reach.POST)
        for row, reader_id, likes in self.engagement.set_reaches(reaches):
            self.likers.apply(row, reader_id, likes, self.catalogue.space)

    def _make_room(self) -> None:
        self.engagement.grow(len(self.catalogue), len(self.is_shared))
        self.likers.grow(len(self.catalogue))
