"""One story, once."""

from collections.abc import Sequence

import numpy as np

from domain.posts import Post
from recommender.arrays import NO_ROWS, Floats, Integers, Mask, Rows, best
from recommender.intake.likeness import SAME_ARTICLE, SAME_EVENT, Comparison
from recommender.state.catalogue import Catalogue

POSTS_AT_ONCE = 128  # Bounds the memory that a large batch takes.
LIKE_A_SHOWN_POST = 7.5
"""Below `SAME_EVENT`: a mistake costs one reader a post much like one that they have just had."""


def assign_stories(
    catalogue: Catalogue, posts: Sequence[Post], vectors: Floats, private_sources: Rows = NO_ROWS
) -> list[int]:
    """For each post, the story of the likest post before it, or else its own id.

    A shared post never follows a private one. Anybody can write those, and one with the link of an
    old post and the words of a coming one would hide the second from all who saw the first.
    """
    # An edited post must not be compared with what it used to say.
    rows = np.delete(np.arange(len(catalogue)), catalogue.rows(post.id for post in posts))
    comparison = Comparison(catalogue, rows, posts, vectors)
    stories = np.append(catalogue.stories[rows], np.array([post.id for post in posts], np.int64))
    is_private = np.isin(comparison.sources, private_sources)
    for start in range(len(rows), len(stories), POSTS_AT_ONCE):
        stop = start + POSTS_AT_ONCE
        lines = comparison.likeness(slice(start, stop), slice(stop))
        lines[~is_private[start:stop, None] & is_private[:stop]] = 0
        for index, likeness in enumerate(lines, start):
            stories[index] = _story_of(index, likeness[:index], stories, comparison.sources)
    return [int(story) for story in stories[len(rows) :]]


def _story_of(index: int, likeness: Floats, stories: Integers, sources: Integers) -> int:
    """A source has one say in a story. So a chain of likenesses cannot swallow a running subject,
    and tomorrow's digest does not join today's by way of another source's copy."""
    told = stories[:index][sources[:index] == sources[index]]
    for match in best(likeness, index, likeness >= SAME_EVENT):
        if likeness[match] == SAME_ARTICLE or stories[match] not in told:
            return int(stories[match])
    return int(stories[index])


def retellings(catalogue: Catalogue, rows: Rows, shown: Rows) -> Mask:
    """Which of the rows retell a shown post, whatever their story numbers.

    Stories never merge, so an event whose first reports were worded differently has several.
    """
    comparison = Comparison(catalogue, np.append(shown, rows), [], catalogue.space.raw[NO_ROWS])
    likeness = comparison.likeness(slice(len(shown)), slice(len(shown), None))
    return np.asarray((likeness >= LIKE_A_SHOWN_POST).any(axis=0))


def same_story(catalogue: Catalogue, first: Post, second: Post, vectors: Floats) -> bool:
    """The rule for one pair, given their two vectors. The catalogue lends only its statistics."""
    comparison = Comparison(catalogue, NO_ROWS, [first, second], vectors)
    return bool(comparison.likeness(slice(1, 2), slice(1)).item() >= SAME_EVENT)
