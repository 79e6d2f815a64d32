"""Whether two posts tell of one event.

Meaning alone cannot say: two reports of different matches lie as close as two of the same one.
Rare words in common (names, places, sums) are what ties a post to an event.
"""

from collections.abc import Sequence

import numpy as np

from recommender.core.arrays import Floats, Mask, Rows
from recommender.state.catalogue import RECALIBRATE_AFTER, Catalogue
from recommender.state.embedding_index import EmbeddingIndex
from recommender.state.fingerprints import MISSING, Fingerprint, fingerprints
from winnow.domain.posts import Post

# Similarity is counted in `EmbeddingIndex.spread`. Sharing every word adds `WORDS_WEIGHT` to it.
WORDS_WEIGHT = 12.0
MOST_FROM_MEANING = 6.5  # So that, whatever the encoder, meaning is not enough by itself.
SAME_EVENT = 9.0  # Cross-validated on pairs of news articles that people labelled.
SAME_ARTICLE = 100.0

EVENT_SECONDS = 48 * 3600
HEADLINE_SECONDS = 24 * 3600


class PairSimilarity:
    """Some of the catalogue's posts, then posts that are not stored yet, numbered in that order."""

    def __init__(
        self, catalogue: Catalogue, rows: Rows, posts: Sequence[Post], vectors: Floats
    ) -> None:
        space = _space_for(catalogue, vectors)
        self._spread = space.spread
        self._vectors = np.vstack([space.vectors[rows], space.centre(vectors)])
        self._words = catalogue.words.profiles(rows, posts)
        self._prints = np.concatenate([catalogue.fingerprints[rows], fingerprints(posts)])
        times = [post.published_at.timestamp() for post in posts]
        self._published = np.concatenate([catalogue.published[rows], times])
        sources = np.array([post.source_id for post in posts], np.int64)
        self.sources = np.concatenate([catalogue.source_ids[rows], sources])

    def similarity(self, these: slice, those: slice) -> Floats:
        """A line for each of these, a column for each of those. 0 rules one story out."""
        closeness = self._vectors[these] @ self._vectors[those].T / self._spread
        overlap = (self._words[those] @ self._words[these].T).toarray().T
        similarity = np.minimum(closeness, MOST_FROM_MEANING) + WORDS_WEIGHT * overlap

        apart = np.abs(self._published[these, None] - self._published[those])
        # A source does not retell itself: what looks so is a series, a template or a follow-up.
        elsewhere = self.sources[these, None] != self.sources[those]
        same_title = self._share(Fingerprint.TITLE, these, those)
        renumbered = self._share(Fingerprint.TEMPLATE, these, those) & ~same_title
        similarity *= elsewhere & (apart <= EVENT_SECONDS) & ~renumbered

        same_article = self._share(Fingerprint.CONTENT, these, those) | elsewhere & (
            self._share_particular(Fingerprint.LINK, these, those)
            | self._share_particular(Fingerprint.HEADLINE, these, those)
            & (apart <= HEADLINE_SECONDS)
        )
        similarity[same_article] = SAME_ARTICLE
        return np.asarray(similarity)

    def _share(self, kind: Fingerprint, these: slice, those: slice) -> Mask:
        prints = np.ascontiguousarray(self._prints[:, kind])
        return np.asarray((prints[these, None] == prints[those]) & (prints[those] != MISSING))

    def _share_particular(self, kind: Fingerprint, these: slice, those: slice) -> Mask:
        """A link or a title that a source gives to several posts stands for none of them."""
        shared = self._share(kind, these, those)
        prints = self._prints[:, kind]
        for line in np.flatnonzero(shared.any(axis=1)):
            own = prints[self.sources == self.sources[these][line]]
            shared[line] &= np.count_nonzero(own == prints[these][line]) == 1
        return shared


def _space_for(catalogue: Catalogue, vectors: Floats) -> EmbeddingIndex:
    """Seen from a catalogue that is small beside them, all new posts would look alike."""
    if len(vectors) <= RECALIBRATE_AFTER * len(catalogue.sample):
        return catalogue.space
    raw = np.vstack([catalogue.space.raw, vectors])
    space = EmbeddingIndex(raw.shape[1])
    space.put(np.arange(len(raw)), raw)
    space.calibrate(np.append(catalogue.sample, np.arange(len(catalogue), len(raw))))
    return space
