from collections.abc import Iterable
from copy import copy

import numpy as np

from domain.events import ANSWERS, Context, Event
from domain.posts import EmbeddedPosts
from domain.sources import Audience, Source, SourceKind
from recommender.arrays import Column, Mask
from recommender.state.catalogue import Catalogue
from recommender.state.engagement import Engagement
from recommender.state.likers import Likers
from recommender.state.reader import ReaderState
from recommender.state.space import Scanner


class State:
    """The one fold. Serving feeds it from the database, and training and evaluation from a
    recorded log, so all three see the same features and none can see the future."""

    def __init__(self, dimension: int, scanner: Scanner | None = None) -> None:
        self.catalogue = Catalogue(dimension, scanner)
        self.engagement = Engagement()
        self.likers = Likers(dimension)
        self.sources: dict[int, Source] = {}
        self.readers: dict[int, ReaderState] = {}
        """Only those who were loaded. The others' events count towards engagement alone."""
        self._is_shared = Column(np.bool_)

    @property
    def is_shared(self) -> Mask:
        """By source id."""
        return self._is_shared.values

    def without_events(self) -> "State":
        """The same posts and sources, shared and not copied, as if nobody had read anything."""
        blank = copy(self)
        blank.readers, blank.engagement = {}, Engagement()
        blank.likers = Likers(self.catalogue.space.raw.shape[1])
        blank._make_room()
        return blank

    def put_sources(self, sources: Iterable[Source]) -> None:
        for source in sources:
            self.sources[source.id] = source
            self._is_shared.put(np.array([source.id]), source.audience is Audience.EVERYONE)
        self._make_room()

    def put_posts(self, posts: EmbeddedPosts) -> None:
        self.catalogue.put(posts)
        self._make_room()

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

    def visible_to(self, reader: ReaderState) -> Mask:
        may_see = self.is_shared.copy()
        for source_id in reader.preferences.subscribed:
            source = self.sources[source_id]
            # A reader's examples shape their taste, and are nothing to be shown or counted.
            is_example = source.kind is SourceKind.EXAMPLES
            may_see[source_id] = source.audience is not Audience.NOBODY and not is_example
        return may_see[self.catalogue.source_ids] & ~self.catalogue.removed

    def _engage(self, event: Event) -> None:
        row = self.catalogue.row_of.get(event.post_id or 0)
        if row is not None and event.action in ANSWERS and event.context is not Context.FORWARD:
            source_id, time = int(self.catalogue.source_ids[row]), event.time.timestamp()
            likes = self.engagement.apply(row, source_id, event.reader_id, event.action, time)
            # What a reader likes in a private source is nobody else's business.
            if likes and self.is_shared[source_id]:
                self.likers.apply(row, event.reader_id, likes, self.catalogue.space)

    def _make_room(self) -> None:
        self.engagement.grow(len(self.catalogue), len(self.is_shared))
        self.likers.grow(len(self.catalogue))
