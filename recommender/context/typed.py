from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recommender.context.posts import ReaderPosts
from recommender.context.user_models import UserModels
from recommender.core.arrays import Floats, Rows
from recommender.interests.exclusions import Exclusion
from recommender.interests.relevance import Relevance, SearchScope, VisibilityKey

SCORE_SCALE = 8.0
PENALTY_WEIGHT = 0.5  # More would sink all of sport along with football.
ON_SUBJECT = 2.0
"""The score from which a post is taken to be about an interest or an exclusion."""


def as_rating(score: Floats) -> Floats:
    """An interest's score as the rating that it predicts, between -1 and 1."""
    return np.tanh(score / SCORE_SCALE)


@dataclass(frozen=True)
class TypedPreferences:
    """The interests and exclusions that a reader typed, each searched for among their posts."""

    _posts: ReaderPosts
    _models: UserModels

    @cached_property
    def exclusions(self) -> list[Exclusion]:
        posts = self._posts
        if not (phrases := list(posts.reader.preferences.exclusions.values())):
            return []
        key = VisibilityKey(posts.visible, posts.private_sources)
        unmuted = SearchScope(posts.catalogue, posts.visible, visibility=key)
        return self._models.exclusions.find(phrases, unmuted)

    @cached_property
    def penalty(self) -> Floats:
        """How near each post comes to any exclusion."""
        none = np.zeros(len(self._posts.catalogue), np.float32)
        return PENALTY_WEIGHT * np.max([none, *(one.penalty for one in self.exclusions)], axis=0)

    @cached_property
    def scope(self) -> SearchScope:
        """The visible posts that no exclusion hides."""
        posts = self._posts
        catalogue, reader, allowed = posts.catalogue, posts.reader, posts.visible.copy()
        for exclusion in self.exclusions:
            allowed &= ~(exclusion.by_word | exclusion.by_meaning)
        muted = frozenset(reader.preferences.exclusions)
        key = VisibilityKey(posts.visible, posts.private_sources, muted)
        return SearchScope(catalogue, allowed, lambda: catalogue.rows(reader.ratings), key)

    @cached_property
    def interests(self) -> list[Relevance]:
        phrases = list(self._posts.reader.preferences.interests.values())
        return self._models.interests.relevance(phrases, self.scope) if phrases else []

    def scores(self, rows: Rows | slice = slice(None)) -> Floats:
        """A line for each interest."""
        return np.array([interest.score[rows] for interest in self.interests])

    def fit(self, rows: Rows | slice = slice(None)) -> Floats:
        """How well each post fits the interests taken together."""
        if not self.interests:
            return np.zeros_like(self._posts.catalogue.published[rows])
        return self._models.interests.overall(self.scores(rows))
