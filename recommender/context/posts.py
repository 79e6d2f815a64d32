from datetime import datetime
from functools import cached_property

import numpy as np

from recommender.core.arrays import Floats, Mask, Rows
from recommender.state.reader import ReaderState
from recommender.state.store import FeatureStore


class ReaderPosts:
    """The catalogue as it stands for one reader. Each mask has a place for every post."""

    def __init__(self, store: FeatureStore, reader: ReaderState, now: datetime) -> None:
        self.reader, self.now = reader, now.timestamp()
        self.private_sources = store.private_sources_of(reader)
        self.catalogue = store.catalogue_for(self.private_sources)
        self._store = store

    @cached_property
    def visible(self) -> Mask:
        return self._store.seen_with(self.private_sources)

    @cached_property
    def seen(self) -> Mask:
        return self.catalogue.mask(self.catalogue.rows(self.reader.seen))

    @cached_property
    def in_network(self) -> Mask:
        """Posts of the sources that the reader added or follows."""
        preferences = self.reader.preferences
        return self.from_sources(preferences.subscribed | preferences.followed)

    def from_sources(self, source_ids: set[int]) -> Mask:
        is_listed = np.zeros_like(self._store.is_shared)
        is_listed[list(source_ids)] = True
        return is_listed[self.catalogue.source_ids]

    def last_cards(self, count: int) -> Rows:
        """Newest first."""
        return self.catalogue.rows(self.reader.latest_seen(count))

    def age(self, rows: Rows | slice = slice(None)) -> Floats:
        """In seconds."""
        return np.maximum(self.now - self.catalogue.published[rows], 0)
