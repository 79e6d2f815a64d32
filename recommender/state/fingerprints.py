"""Hashes by which copies of one article are known. They hold only within one process."""

import re
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from recommender.core.arrays import Integers
from recommender.core.words import words
from winnow.domain.links import canonical_link
from winnow.domain.posts import OPENING_CHARS, Post

MISSING = 0
HEADLINE_WORDS = 3  # Unrelated posts share shorter titles, such as "Release 1.2".
_NUMBERS = re.compile(r"\d[\d ]*")


class Fingerprint(IntEnum):
    """The kinds of hash that are kept for each post."""

    LINK = 0
    CONTENT = 1
    TITLE = 2
    HEADLINE = 3
    """The title, if it is long enough to name an article."""
    TEMPLATE = 4
    """The title without its numbers."""


def fingerprints(posts: Sequence[Post]) -> Integers:
    """A line for each post, a column for each `Fingerprint`."""
    hashes = [[hash(key) if key else MISSING for key in _keys(post)] for post in posts]
    return np.array(hashes, np.int64).reshape(len(posts), len(Fingerprint))


def _keys(post: Post) -> tuple[str, str, str, str, str]:
    title_words = words(post.title)
    title = " ".join(title_words)
    content = " ".join(f"{post.title} {post.text[:OPENING_CHARS]}".split())
    headline = title if sum(map(str.isalpha, title_words)) >= HEADLINE_WORDS else ""
    return canonical_link(post.url or ""), content, title, headline, _NUMBERS.sub("0", title)
