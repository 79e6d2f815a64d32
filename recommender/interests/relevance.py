"""What every way of reading an interest takes and gives."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from recommender.core.arrays import EPSILON, NO_ROWS, Floats, Mask, Rows
from recommender.state.catalogue import Catalogue

PEAK_POSTS = 20
CLOSE_SHARE = 0.4


class VisibilityKey(NamedTuple):
    """What sets one reader's scope apart from another's."""

    visible: Mask
    private_sources: frozenset[int] = frozenset()
    muted_phrases: frozenset[str] = frozenset()


@dataclass(frozen=True)
class SearchScope:
    """The catalogue as one reader may use it. Posts outside give no feedback and never match."""

    catalogue: Catalogue
    allowed: Mask
    rated: Callable[[], Rows] = field(default=lambda: NO_ROWS)
    visibility: VisibilityKey | None = None

    @property
    def visible(self) -> Mask:
        return self.visibility.visible if self.visibility else self.allowed

    @property
    def key(self) -> Hashable:
        """Shared by the readers who are likely to see the same posts."""
        return self.catalogue.identity, self.visibility and self.visibility[1:]

    @cached_property
    def _weights(self) -> Floats:
        return (self.allowed / max(self.allowed.sum(), 1)).astype(np.float32)

    def mean(self, scores: Floats) -> Floats:
        """Of each line of `scores`, over the allowed posts."""
        return (scores @ self._weights)[:, None]

    def deviation(self, scores: Floats) -> Floats:
        return np.sqrt(self.mean((scores - self.mean(scores)) ** 2))

    def standardised(self, scores: Floats) -> Floats:
        return (scores - self.mean(scores)) / (self.deviation(scores) + EPSILON)


@dataclass(frozen=True)
class Relevance:
    """One interest against every post of the catalogue."""

    phrase: str
    score: Floats
    """For ranking, in standard deviations: about 0 for an average post, 5 to 15 for the best."""
    matches: Mask
    """The posts that seem to be about it."""
    drift: float
    """One less the cosine between the phrase's own vector and the one that ranked."""

    @cached_property
    def peak(self) -> float:
        """The score of its best matches."""
        scores = np.sort(self.score[self.matches])[-PEAK_POSTS:]
        return float(scores.mean()) if len(scores) else 0.0

    @cached_property
    def close_matches(self) -> Mask:
        """What the reader is told is about it. Among general news, all of computing matches
        "databases"; only the score tells the subject from its neighbours."""
        return self.matches & (self.score >= CLOSE_SHARE * self.peak)


class InterestModel(Protocol):
    """Scores every post for each of a reader's typed interests."""

    def prepare(self, phrases: Sequence[str]) -> None:
        """Does whatever is slow and needs no posts, so that it holds up no other reader."""

    def relevance(self, phrases: Sequence[str], scope: SearchScope) -> list[Relevance]: ...

    def overall(self, scores: Floats) -> Floats:
        """One score a post from a line of scores for each interest."""
