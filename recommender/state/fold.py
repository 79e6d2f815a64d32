from collections.abc import Iterable
from copy import copy

import numpy as np

from domain.events import Event
from domain.posts import EmbeddedPosts
from domain.sources import Audience, Source
from recommender.arrays import Column, Mask
from recommender.state.catalogue import Catalogue
from recommender.state.reader import ReaderState


class State:
    """The one fold. Serving feeds it from the database and evaluation from a recorded log, so both
    rank from the same features, and neither can see the future."""

    def __init__(self, dimension: int) -> None:
        self.catalogue = Catalogue(dimension)
        self.sources: dict[int, Source] = {}
        self.readers: dict[int, ReaderState] = {}
        """Only those who were loaded. Events of others are passed over."""
        self._is_shared = Column(np.bool_)

    def without_events(self) -> "State":
        """The same posts and sources, shared and not copied, as if nobody had read anything."""
        blank = copy(self)
        blank.readers = {}
        return blank

    def put_sources(self, sources: Iterable[Source]) -> None:
        for source in sources:
            self.sources[source.id] = source
            self._is_shared.put(np.array([source.id]), source.audience is Audience.EVERYONE)

    def put_posts(self, posts: EmbeddedPosts) -> None:
        self.catalogue.put(posts)

    def apply(self, event: Event) -> None:
        if reader := self.readers.get(event.reader_id):
            reader.apply(event)

    def visible_to(self, reader: ReaderState) -> Mask:
        may_see = self._is_shared.values.copy()
        for source_id in reader.preferences.subscribed:
            may_see[source_id] = self.sources[source_id].audience is not Audience.NOBODY
        return may_see[self.catalogue.source_ids]
