"""One reader at one moment. Stages share what it derives, and nothing is derived unasked."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np

from recommender.arrays import Floats, Mask, Rows
from recommender.interests.exclusions import Exclusion, Exclusions
from recommender.interests.hybrid import Hybrid
from recommender.interests.relevance import InterestModel, Relevance, Scope
from recommender.models.capsules import Capsules, Start, find_capsules
from recommender.models.taste import Ratings, Taste
from recommender.state.catalogue import Catalogue
from recommender.state.fold import State
from recommender.state.reader import ReaderState

SCORE_SCALE = 8.0
ON_SUBJECT = 2.0
"""The score from which a post is taken to be about an interest or an exclusion."""


def as_rating(score: Floats) -> Floats:
    """An interest's score as the rating that it predicts, between -1 and 1."""
    return np.tanh(score / SCORE_SCALE)


@dataclass(frozen=True)
class Understanding:
    """The models that make sense of a reader."""

    interests: InterestModel
    search: Hybrid
    """Counts matches and finds exclusions, whichever model ranks the interests."""
    exclusions: Exclusions
    capsule_start: Start

    def prepare(self, interests: Sequence[str], other_phrases: Sequence[str]) -> None:
        self.search.prepare([*interests, *other_phrases])
        if interests:
            self.interests.prepare(interests)


@dataclass(frozen=True)
class Request:
    state: State
    reader: ReaderState
    now: datetime
    random: np.random.Generator
    understanding: Understanding

    @property
    def catalogue(self) -> Catalogue:
        return self.state.catalogue

    def age(self, rows: Rows | slice = slice(None)) -> Floats:
        """In seconds."""
        return np.maximum(self.now.timestamp() - self.catalogue.published[rows], 0)

    @cached_property
    def visible(self) -> Mask:
        return self.state.visible_to(self.reader)

    @cached_property
    def seen(self) -> Mask:
        seen = np.zeros(len(self.catalogue), bool)
        seen[self.catalogue.rows(self.reader.seen)] = True
        return seen

    @cached_property
    def exclusions(self) -> list[Exclusion]:
        phrases = list(self.reader.preferences.exclusions.values())
        return self.understanding.exclusions.find(phrases, Scope(self.catalogue, self.visible))

    @cached_property
    def penalty(self) -> Floats:
        none = np.zeros(len(self.catalogue), np.float32)
        return np.max([none, *(one.penalty for one in self.exclusions)], axis=0)

    @cached_property
    def scope(self) -> Scope:
        allowed = self.visible.copy()
        for exclusion in self.exclusions:
            allowed &= ~(exclusion.by_word | exclusion.by_meaning)
        return Scope(self.catalogue, allowed, self.catalogue.rows(self.reader.recently_rated()))

    @cached_property
    def interests(self) -> list[Relevance]:
        phrases = list(self.reader.preferences.interests.values())
        return self.understanding.interests.relevance(phrases, self.scope) if phrases else []

    def interest_scores(self, rows: Rows | slice = slice(None)) -> Floats:
        """A line for each interest."""
        return np.array([interest.score[rows] for interest in self.interests])

    def fit(self, rows: Rows | slice = slice(None)) -> Floats:
        """How well each post fits the typed interests taken together."""
        if not self.interests:
            return np.zeros_like(self.catalogue.published[rows])
        return self.understanding.interests.overall(self.interest_scores(rows))

    @cached_property
    def ratings(self) -> Ratings:
        """Newest first. A mute beats a like, so likes on a muted subject are left out."""
        rows = self.scope.rated
        standing = [self.reader.ratings[post] for post in self.catalogue.post_ids[rows].tolist()]
        liked = np.array([rating.is_like for rating in standing], bool)
        age = np.maximum(self.now.timestamp() - np.array([rating.time for rating in standing]), 0)
        counts = np.ones(len(rows), bool)
        for exclusion in self.exclusions:
            counts &= ~(liked & (exclusion.by_word[rows] | (exclusion.penalty[rows] > ON_SUBJECT)))
        return Ratings(rows[counts], liked[counts], age[counts])

    @cached_property
    def liked(self) -> Rows:
        return self.ratings.rows[self.ratings.liked]

    @cached_property
    def taste(self) -> Taste:
        return Taste(self.catalogue, self.ratings, as_rating(self.fit(self.ratings.rows)))

    @cached_property
    def capsules(self) -> Capsules:
        space = self.catalogue.space
        return find_capsules(
            space.vectors[self.liked], space.spread, self.understanding.capsule_start
        )
