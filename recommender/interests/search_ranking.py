"""Orders what the archive found for a query."""

from collections.abc import Collection

import numpy as np

from recommender.core.arrays import Floats, top_k
from recommender.core.words import stems
from recommender.state.embedding_index import EmbeddingIndex
from winnow.domain.posts import EmbeddedPosts

MOST_BY_MEANING, MOST_BY_WORD = 60, 120
# All in units of the catalogue's spread.
LEAST_CLOSENESS = 2.5
WORD_BONUS = 2.0
TITLE_BONUS = 1.0


def in_order(
    text: str, query: Floats, found: EmbeddedPosts, by_word: Collection[int], space: EmbeddingIndex
) -> list[int]:
    """Post ids, one for each story. A post without the words has to be close in meaning."""
    if not found.posts:
        return []
    asked = set(stems(text))
    has_words = np.array([post.id in by_word for post in found.posts])
    in_title = np.array([asked <= set(stems(post.title)) for post in found.posts])
    closeness = space.centre(found.vectors) @ query / space.spread
    scores = closeness + WORD_BONUS * has_words + TITLE_BONUS * in_title
    by_story: dict[int, int] = {}
    for index in top_k(scores, len(scores), has_words | (closeness > LEAST_CLOSENESS)).tolist():
        by_story.setdefault(found.stories[index], found.posts[index].id)
    return list(by_story.values())
