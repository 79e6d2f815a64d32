"""Search by word.

Source: Robertson and Zaragoza (2009), "The Probabilistic Relevance Framework: BM25 and Beyond".
"""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from recommender.core.arrays import (
    EPSILON,
    Floats,
    GrowableArray,
    Integers,
    Mask,
    Rows,
    l2_normalize,
)
from recommender.core.words import stems
from winnow.domain.posts import Post

TITLE_WEIGHT = 2
LEAD_WORDS = 60  # The opening says what a post is about; the rest mostly adds noise.
# Every post has the same number of slots, so that adding or editing one never moves another.
SLOTS = 64
BM25_K1, BM25_B = 1.2, 0.75


class WordIndex:
    """The posts' stemmed words, for BM25 and as tf-idf vectors ("bags")."""

    def __init__(self) -> None:
        self._term_ids = {"": 0}  # Term 0 pads unused slots.
        self._texts: dict[int, bytes] = {}
        self._terms = GrowableArray(np.int32, SLOTS)
        self._counts = GrowableArray(np.float32, SLOTS)
        self._saturated = GrowableArray(np.float32, SLOTS)
        self._bags = GrowableArray(np.float32, SLOTS)
        self._frequency = GrowableArray(np.int64)
        self._idf = GrowableArray(np.float32)
        self._linking_idf = GrowableArray(np.float32)
        self._mean_length = 1.0
        self._rarest = 1.0
        self._size = 0

    def put(self, rows: Rows, posts: Sequence[Post]) -> None:
        terms = np.zeros((len(posts), SLOTS), np.int32)
        counts = np.zeros((len(posts), SLOTS), np.float32)
        known = self._term_ids
        for index, (row, post) in enumerate(zip(rows.tolist(), posts, strict=True)):
            title, text = stems(post.title), stems(post.text)
            self._texts[row] = f" {' '.join(title)} \n {' '.join(text)} ".encode()
            terms[index], counts[index] = _slots(title, text, known)
        self._idf.put(np.arange(len(self._idf.values), len(known)), self._rarest)
        self._frequency.grow(len(known))
        self._linking_idf.grow(len(known))
        self._terms.put(rows, terms)
        self._counts.put(rows, counts)
        self._weigh(rows)

    def calibrate(self, rows: Rows) -> None:
        """Counts the words of these posts, and weighs every post's by that."""
        size = self._size = max(len(rows), 1)
        frequency = np.bincount(self._terms.values[rows].ravel(), minlength=len(self._term_ids))
        frequency[0] = size
        terms = np.arange(len(frequency))
        self._frequency.put(terms, frequency)
        self._rarest = float(np.log1p((size - 0.5) / 1.5))
        self._idf.put(terms, np.minimum(_idf(frequency, size), self._rarest))
        # A word that only one post has cannot link two posts.
        self._linking_idf.put(terms, self._idf.values * (frequency > 1))
        self._mean_length = float(self._counts.values[rows].sum() / size) + EPSILON
        self._weigh(np.arange(len(self._texts)))

    def calibrated_on(self, rows: Rows) -> "WordIndex":
        """A copy, which is good until the next post is put."""
        index = WordIndex()
        index._term_ids, index._texts = self._term_ids, self._texts
        index._terms, index._counts = self._terms, self._counts
        index.calibrate(rows)
        return index

    def _weigh(self, rows: Rows) -> None:
        counts = self._counts.values[rows]
        lengths = counts.sum(axis=1, keepdims=True) / self._mean_length
        saturated = counts / (counts + BM25_K1 * (1 - BM25_B + BM25_B * lengths))
        self._saturated.put(rows, saturated)
        idf = self._linking_idf.values[self._terms.values[rows]]
        self._bags.put(rows, l2_normalize(saturated * idf))

    def bm25(self, phrase: str, rows: Rows | slice = slice(None)) -> Floats:
        """BM25 over its upper bound, so from 0 to 1 however rare the phrase's words are."""
        asked = set(stems(phrase))
        known = [self._term_ids[term] for term in asked if term in self._term_ids]
        query = np.zeros(len(self._term_ids), np.float32)
        query[known] = self._idf.values[known]
        bound = query.sum() + (len(asked) - len(known)) * self._rarest + EPSILON
        return self._matrix(self._saturated.values[rows], self._terms.values[rows]) @ query / bound

    def overlap(self, terms: Integers, weights: Floats, rows: Rows) -> Floats:
        """The bags' products with one that is given by its terms."""
        query = np.zeros(len(self._term_ids), np.float32)
        query[terms] = weights
        return (query[self._terms.values[rows]] * self._bags.values[rows]).sum(axis=1)

    def mentioning(self, phrase: str, rows: Rows) -> Mask:
        """Whether each holds the phrase's words in a row, in any inflection."""
        needle, texts = f" {' '.join(stems(phrase))} ".encode(), self._texts
        return np.array([needle in texts[row] for row in rows.tolist()], bool) & (needle != b"  ")

    def bags(self, rows: Rows | slice = slice(None)) -> csr_array:
        weights, terms = self._bags.values[rows], self._terms.values[rows]
        if isinstance(rows, slice):
            return self._matrix(weights, terms)
        return _packed(weights, terms, len(self._term_ids))

    def profiles(self, rows: Rows, arriving: Sequence[Post]) -> csr_array:
        """Unit tf-idf vectors of the rows, then of posts that are not stored.

        Unlike a bag, a profile keeps the words that one post alone has: the next post may be the
        second to have them.
        """
        known = self._term_ids.copy() if arriving else {}
        terms = np.zeros((len(arriving), SLOTS), np.int32)
        counts = np.zeros((len(arriving), SLOTS), np.float32)
        for index, post in enumerate(arriving):
            terms[index], counts[index] = _slots(stems(post.title), stems(post.text), known)
        frequency = self._frequency.values
        if arriving:
            frequency = np.bincount(terms.ravel(), minlength=len(self._term_ids))
            frequency[: len(self._frequency.values)] += self._frequency.values
        terms = np.vstack([self._terms.values[rows], terms])
        counts = np.vstack([self._counts.values[rows], counts])
        idf = _idf(frequency[terms], self._size + len(arriving)).astype(np.float32)
        return _packed(l2_normalize(counts / (counts + BM25_K1) * idf), terms, len(frequency))

    def rarity(self, term: str) -> float:
        return float(self._idf.values[self._term_ids[term]]) if term in self._term_ids else 0.0

    def _matrix(self, weights: Floats, terms: Integers) -> csr_array:
        """A view of the slots, padding included."""
        starts = np.arange(len(terms) + 1, dtype=np.int32) * SLOTS
        shape = len(terms), len(self._term_ids)
        return csr_array((weights.ravel(), terms.ravel(), starts), shape)


def _packed(weights: Floats, terms: Integers, width: int) -> csr_array:
    """Without the padding, which every post shares and which would slow a product of two."""
    used = weights != 0
    starts = np.zeros(len(terms) + 1, np.int32)
    np.cumsum(used.sum(axis=1), out=starts[1:])
    return csr_array((weights[used], terms[used], starts), (len(terms), width))


def _slots(title: list[str], text: list[str], known: dict[str, int]) -> tuple[list[int], list[int]]:
    """A post's term ids and their counts. New terms are added to `known`."""
    tally = Counter(title * TITLE_WEIGHT + text[:LEAD_WORDS])
    terms = [known.setdefault(term, len(known)) for term in islice(tally, SLOTS)]
    padding = [0] * (SLOTS - len(terms))
    return terms + padding, [*islice(tally.values(), SLOTS), *padding]


def _idf(frequency: Integers, size: int) -> Floats:
    return np.log1p((size - frequency + 0.5) / (frequency + 0.5))
