"""One story, once."""

from collections.abc import Sequence

import numpy as np

from recommender.core.arrays import NO_ROWS, Floats, Integers, Mask, Rows, top_k
from recommender.enrichment.similarity import SAME_ARTICLE, SAME_EVENT, PairSimilarity
from recommender.state.catalogue import Catalogue
from recommender.state.embedding_index import SCANNER_FROM
from recommender.state.fingerprints import MISSING, fingerprints
from winnow.domain.posts import Post

POSTS_AT_ONCE = 128  # Bounds the memory that a large batch takes.
LEAST_CLOSENESS = 2.5
"""Below it, two posts would have to share most of their words to be one event."""
LIKE_A_SHOWN_POST = 7.5
"""Below `SAME_EVENT`: a mistake costs one reader a post much like one that they have just had."""


def assign_stories(
    catalogue: Catalogue, posts: Sequence[Post], vectors: Floats, among: Mask | None = None
) -> list[int]:
    """For each post, the story of the most similar post before it, or else its own id.

    `among` are the posts that all readers of these may see. Anybody can write a private post, and
    one with the link of an old post and the words of a coming one would otherwise hide the second
    from all who saw the first.
    """
    is_compared = _could_matter(catalogue, posts, vectors)
    if among is not None:
        is_compared &= among
    # An edited post must not be compared with what it used to say.
    is_compared[catalogue.rows(post.id for post in posts)] = False
    rows = np.flatnonzero(is_compared)
    pairs = PairSimilarity(catalogue, rows, posts, vectors)
    stories = np.append(catalogue.stories[rows], np.array([post.id for post in posts], np.int64))
    for start in range(len(rows), len(stories), POSTS_AT_ONCE):
        stop = start + POSTS_AT_ONCE
        lines = pairs.similarity(slice(start, stop), slice(stop))
        for index, similarity in enumerate(lines, start):
            stories[index] = _story_of(index, similarity[:index], stories, pairs.sources)
    return [int(story) for story in stories[len(rows) :]]


def _could_matter(catalogue: Catalogue, posts: Sequence[Post], vectors: Floats) -> Mask:
    """In a large catalogue, comparing every post's words would take longer than the embedding."""
    space = catalogue.space
    if len(catalogue) < SCANNER_FROM or not 0 < len(posts) <= POSTS_AT_ONCE:
        return np.ones(len(catalogue), bool)
    is_near = space.cosines(space.centre(vectors)).max(axis=0) > LEAST_CLOSENESS * space.spread
    prints = fingerprints(posts)
    is_copy = np.isin(catalogue.fingerprints, prints[prints != MISSING]).any(axis=1)
    return is_near | is_copy | np.isin(catalogue.source_ids, [post.source_id for post in posts])


def _story_of(index: int, similarity: Floats, stories: Integers, sources: Integers) -> int:
    """A source adds one post to a story. So a chain of similar posts cannot absorb a subject,
    and tomorrow's digest does not join today's by way of another source's copy."""
    told = stories[:index][sources[:index] == sources[index]]
    for match in top_k(similarity, index, similarity >= SAME_EVENT):
        if similarity[match] == SAME_ARTICLE or stories[match] not in told:
            return int(stories[match])
    return int(stories[index])


def retellings(catalogue: Catalogue, rows: Rows, shown: Rows) -> Mask:
    """Which of the rows retell a shown post, whatever their story numbers.

    Stories never merge, so an event whose first reports were worded differently has several.
    """
    pairs = PairSimilarity(catalogue, np.append(shown, rows), [], catalogue.space.raw[NO_ROWS])
    similarity = pairs.similarity(slice(len(shown)), slice(len(shown), None))
    return np.asarray((similarity >= LIKE_A_SHOWN_POST).any(axis=0))


def same_story(catalogue: Catalogue, first: Post, second: Post, vectors: Floats) -> bool:
    """The rule for one pair, given their two vectors. The catalogue lends only its statistics."""
    pairs = PairSimilarity(catalogue, NO_ROWS, [first, second], vectors)
    return bool(pairs.similarity(slice(1, 2), slice(1)).item() >= SAME_EVENT)
