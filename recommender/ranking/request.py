"""One reader at one moment. Stages share what it derives, and nothing is derived unasked."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, partial
from typing import Protocol, Self

import numpy as np

from recommender.arrays import Floats, Mask, Rows, Scan, unit
from recommender.caches import ByteCache
from recommender.interests.exclusions import Exclusion, Exclusions
from recommender.interests.hybrid import Hybrid
from recommender.interests.relevance import InterestModel, Relevance, Scope, Viewpoint
from recommender.models.capsules import Capsules, Start, find_capsules
from recommender.models.taste import Taste
from recommender.state.catalogue import Catalogue
from recommender.state.fold import State
from recommender.state.history import History
from recommender.state.reader import ReaderState
from recommender.state.timeline import Timeline

DAILY_STATES_MB = 16
SCORE_SCALE = 8.0
PENALTY_WEIGHT = 0.5  # More would sink all of sport along with football.
ON_SUBJECT = 2.0
"""The score from which a post is taken to be about an interest or an exclusion."""


def as_rating(score: Floats) -> Floats:
    """An interest's score as the rating that it predicts, between -1 and 1."""
    return np.tanh(score / SCORE_SCALE)


Reading = Callable[[Rows], Mapping[str, Floats]]
"""What a network makes of some posts for one reader. Its overall verdict is named `score`.
It must not hold the request, whose megabytes would then wait for the garbage collector."""


class Network(Protocol):
    """A trained model of readers and posts. A post's scores depend on no other post."""

    @property
    def history(self) -> int:
        """How many of a reader's latest answers it reads as a sequence."""

    def index(self, catalogue: Catalogue, rows: Rows | None = None) -> None:
        """Does ahead of a request whatever depends on the posts alone."""

    def prepare(self, requests: Sequence["Request"]) -> None:
        """Does for several requests together what `read` would do for each."""

    def read(self, request: "Request") -> Reading: ...


@dataclass(frozen=True)
class Understanding:
    """The models that make sense of a reader."""

    interests: InterestModel
    search: Hybrid
    """Counts matches and finds exclusions, whichever model ranks the interests."""
    exclusions: Exclusions
    capsule_start: Start
    attention: ByteCache
    """Where networks keep what they have read of each active reader's history."""
    daily_states: ByteCache = field(default_factory=lambda: ByteCache(DAILY_STATES_MB))
    """Apart, or a few whole histories would push out thousands of these."""
    networks: Mapping[str, Network] = field(default_factory=dict)

    def prepare(self, interests: Sequence[str], other_phrases: Sequence[str]) -> None:
        self.search.prepare([*interests, *other_phrases])
        if interests:
            self.interests.prepare(interests)

    def forget_posts(self) -> None:
        """Frees what was kept about a catalogue that has been replaced."""
        self.search.forget_posts()
        self.attention.clear()
        self.daily_states.clear()


@dataclass(frozen=True)
class Request:
    state: State
    reader: ReaderState
    now: datetime
    random: np.random.Generator
    understanding: Understanding

    @cached_property
    def catalogue(self) -> Catalogue:
        return self.state.catalogue_for(self._private_sources)

    @cached_property
    def _private_sources(self) -> frozenset[int]:
        return self.state.private_sources_of(self.reader)

    def prepared(self) -> Self:
        """For offline use, where waiting for a language model holds nobody up."""
        if interests := list(self.reader.preferences.interests.values()):
            self.understanding.prepare(interests, [])
        return self

    def age(self, rows: Rows | slice = slice(None)) -> Floats:
        """In seconds."""
        return np.maximum(self.now.timestamp() - self.catalogue.published[rows], 0)

    def mask(self, rows: Rows) -> Mask:
        mask = np.zeros(len(self.catalogue), bool)
        mask[rows] = True
        return mask

    @cached_property
    def visible(self) -> Mask:
        return self.state.seen_with(self._private_sources)

    @cached_property
    def seen(self) -> Mask:
        return self.mask(self.catalogue.rows(self.reader.seen))

    @cached_property
    def exclusions(self) -> list[Exclusion]:
        if not (phrases := list(self.reader.preferences.exclusions.values())):
            return []
        unmuted = Scope(self.catalogue, self.visible, viewpoint=self._viewpoint)
        return self.understanding.exclusions.find(phrases, unmuted)

    @cached_property
    def _viewpoint(self) -> Viewpoint:
        return Viewpoint(self.visible, self._private_sources)

    @cached_property
    def penalty(self) -> Floats:
        none = np.zeros(len(self.catalogue), np.float32)
        return PENALTY_WEIGHT * np.max([none, *(one.penalty for one in self.exclusions)], axis=0)

    @cached_property
    def scope(self) -> Scope:
        allowed = self.visible.copy()
        for exclusion in self.exclusions:
            allowed &= ~(exclusion.by_word | exclusion.by_meaning)
        rows, reader = self.catalogue.rows, self.reader
        own = self._viewpoint._replace(muted_phrases=frozenset(self.reader.preferences.exclusions))
        return Scope(self.catalogue, allowed, lambda: rows(reader.ratings), own)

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
    def in_network(self) -> Mask:
        """Posts of the sources that the reader added or follows."""
        preferences = self.reader.preferences
        return self.from_sources(preferences.subscribed | preferences.followed)

    def from_sources(self, source_ids: set[int]) -> Mask:
        is_listed = np.zeros_like(self.state.is_shared)
        is_listed[list(source_ids)] = True
        return is_listed[self.catalogue.source_ids]

    def last_cards(self, count: int) -> Rows:
        """Newest first."""
        return self.catalogue.rows(self.reader.latest_seen(count))

    @cached_property
    def history(self) -> History:
        """A mute beats a like, so likes on a muted subject are left out."""
        history = History.of(self.reader, self.catalogue, self.now.timestamp())
        for exclusion in self.exclusions:
            is_muted = (exclusion.by_word | exclusion.by_meaning)[history.rows]
            is_muted |= exclusion.penalty[history.rows] > ON_SUBJECT
            history = history[~(history.is_like & is_muted)]
        return history

    @cached_property
    def liked(self) -> Rows:
        return self.history.rows[self.history.is_like]

    @cached_property
    def taste(self) -> Taste:
        return Taste(self.catalogue, self.history, as_rating(self.fit(self.history.rows)))

    @cached_property
    def affinities(self) -> Scan:
        """Posts' cosines to what the reader likes and to the rest, and products with today's."""
        space, history = self.catalogue.space, self.history
        sides = np.array([history.is_like, ~history.is_like, history.todays_likes], np.float32)
        sums = sides @ space.vectors[history.rows]
        return Scan(partial(space.cosines, np.vstack([unit(sums[:2]), sums[2]])), len(space.raw))

    @cached_property
    def capsules(self) -> Capsules:
        space = self.catalogue.space
        return find_capsules(
            space.vectors[self.liked], space.spread, self.understanding.capsule_start
        )

    def timeline(self, length: int, before: float = np.inf) -> Timeline:
        if (key := (length, before)) not in self._timelines:
            self._timelines[key] = Timeline.of(self.reader, self.catalogue, length, before)
        return self._timelines[key]

    @cached_property
    def _timelines(self) -> dict[tuple[int, float], Timeline]:
        return {}

    def reading(self, network: str) -> Reading:
        if network not in self._readings:
            self._readings[network] = self.understanding.networks[network].read(self)
        return self._readings[network]

    @cached_property
    def _readings(self) -> dict[str, Reading]:
        return {}
