from collections.abc import Iterable
from copy import copy
from itertools import repeat
from typing import Self

import numpy as np

from recommender.core.arrays import (
    NO_ROWS,
    CategoricalColumn,
    Floats,
    GrowableArray,
    Integers,
    Mask,
    Rows,
)
from recommender.state.embedding_index import EmbeddingIndex, VectorScanner
from recommender.state.fingerprints import Fingerprint, fingerprints
from recommender.state.later_mentions import LaterMentions
from recommender.state.word_index import WordIndex
from winnow.domain.links import domain_of
from winnow.domain.posts import EmbeddedPosts, Post

LIVE_POSTS = 20_000
RECALIBRATE_AFTER = 0.05
"""The share of new posts after which the corpus's statistics are measured again."""


class Identity:
    """Stands for a catalogue and its views in cache keys, which must not keep the posts alive."""


class Catalogue:
    """Posts, column by column. A post keeps its row for as long as the catalogue lives.

    Its statistics rest on the `window` newest shared posts alone. So they depend neither on any
    reader's private posts, nor on which older ones are held for somebody's history.
    """

    def __init__(
        self, dimension: int, scanner: VectorScanner | None = None, window: int = LIVE_POSTS
    ) -> None:
        self.space = EmbeddingIndex(dimension, scanner)
        self.words = WordIndex()
        self.row_of: dict[int, int] = {}
        self.posts: dict[int, Post] = {}
        """By row. Ranking reads the columns; this is for the few steps that need a post's words."""
        self.revision = 0
        """How many times any post has been put here."""
        self.identity = Identity()
        self.live_from = -np.inf
        """When the oldest shared post of the window was published."""
        self.sample: Rows = NO_ROWS
        """The posts on which the statistics were last measured."""
        self.later_mentions = LaterMentions()
        self._window = window
        self._is_private = GrowableArray(np.bool_)
        self._post_ids = GrowableArray(np.int64)
        self._source_ids = GrowableArray(np.int64)
        self._stories = GrowableArray(np.int64)
        self._published = GrowableArray(np.float64)
        self._fingerprints = GrowableArray(np.int64, len(Fingerprint))
        self._adverts = GrowableArray(np.bool_)
        self._removed = GrowableArray(np.bool_)
        self._revisions = GrowableArray(np.int64)
        self._lengths = GrowableArray(np.float32, 2)
        self.languages = CategoricalColumn()
        self.domains = CategoricalColumn()
        self._uncalibrated: int | np.intp = 0

    def __len__(self) -> int:
        return len(self.row_of)

    @property
    def post_ids(self) -> Integers:
        return self._post_ids.values

    @property
    def source_ids(self) -> Integers:
        return self._source_ids.values

    @property
    def stories(self) -> Integers:
        return self._stories.values

    @property
    def published(self) -> Floats:
        """In seconds since the epoch."""
        return self._published.values

    @property
    def fingerprints(self) -> Integers:
        return self._fingerprints.values

    @property
    def adverts(self) -> Mask:
        return self._adverts.values

    @property
    def removed(self) -> Mask:
        """By an admin."""
        return self._removed.values

    @property
    def lengths(self) -> Floats:
        """Two columns: the characters of the title, and those of the text without its boilerplate,
        up to `OPENING_CHARS`."""
        return self._lengths.values

    @property
    def revisions(self) -> Integers:
        """The revision that brought each post as it is now. No two posts share one."""
        return self._revisions.values

    @property
    def private(self) -> Mask:
        return self._is_private.values[self.source_ids]

    @property
    def public(self) -> Mask:
        """The shared posts of the window."""
        return ~self.private & (self.published >= self.live_from)

    def is_public(self, row: int) -> bool:
        is_private = self._is_private.values[self.source_ids[row]]
        return not is_private and self.published[row] >= self.live_from

    def set_private(self, source_id: int, is_private: bool) -> bool:
        """Returns whether any post's standing has changed, which calls for `calibrate`."""
        self._is_private.grow(max(len(self._is_private.values), source_id + 1))
        was_private = self._is_private.values[source_id]
        self._is_private.values[source_id] = is_private
        return bool(was_private != is_private and source_id in self.source_ids)

    def calibrate(self) -> None:
        """Moves the window on, and measures the statistics again."""
        times = np.sort(self.published[~self.private])
        self.live_from = times[-self._window] if len(times) >= self._window else -np.inf
        self.sample, self._uncalibrated = np.flatnonzero(self.public), 0
        self.space.calibrate(self.sample)
        self.words.calibrate(self.sample)

    def calibrated_on(self, rows: Rows) -> Self:
        """A view with the statistics of these posts, which is good until the next post is put."""
        view = copy(self)
        view.space, view.words = self.space.calibrated_on(rows), self.words.calibrated_on(rows)
        view.sample = rows
        return view

    def rows(self, post_ids: Iterable[int]) -> Rows:
        """The rows of those that are here."""
        rows = self.rows_or_missing(post_ids)
        return rows[rows >= 0]

    def mask(self, rows: Rows) -> Mask:
        mask = np.zeros(len(self), bool)
        mask[rows] = True
        return mask

    def rows_or_missing(self, post_ids: Iterable[int]) -> Rows:
        """-1 for one that is not here."""
        return np.fromiter(map(self.row_of.get, post_ids, repeat(-1)), np.intp)

    def changed_since(self, revision: int) -> Rows:
        """New and edited posts."""
        return np.flatnonzero(self.revisions > revision) if revision < self.revision else NO_ROWS

    def put(self, batch: EmbeddedPosts) -> None:
        """Adds posts, or replaces those that were edited."""
        posts = batch.posts
        if not posts:
            return
        rows = np.array([self.row_of.setdefault(post.id, len(self)) for post in posts], np.intp)
        self.posts.update(zip(rows.tolist(), posts, strict=True))
        self._post_ids.put(rows, [post.id for post in posts])
        self._source_ids.put(rows, [post.source_id for post in posts])
        self._is_private.grow(max(len(self._is_private.values), int(self.source_ids.max()) + 1))
        self._published.put(rows, [post.published_at.timestamp() for post in posts])
        self._stories.put(rows, batch.stories)
        self._fingerprints.put(rows, fingerprints(posts))
        self._adverts.put(rows, [post.is_advert for post in posts])
        self._removed.put(rows, [post.is_removed for post in posts])
        self._lengths.put(rows, [(len(post.title), len(post.text)) for post in posts])
        self._revisions.put(rows, self.revision + 1 + np.arange(len(rows)))
        self.revision += len(rows)
        self.languages.put(rows, [post.language or "" for post in posts])
        self.domains.put(rows, [domain_of(post.url or "") for post in posts])
        self.space.put(rows, batch.vectors)
        self.words.put(rows, posts)

        public = self.public
        self._uncalibrated += np.count_nonzero(public[rows])
        if self._uncalibrated > RECALIBRATE_AFTER * np.count_nonzero(public):
            self.calibrate()
