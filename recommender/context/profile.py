from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from recommender.context.posts import ReaderPosts
from recommender.context.typed import ON_SUBJECT, TypedPreferences, as_rating
from recommender.core.arrays import LazyScores, Rows, l2_normalize
from recommender.profile.capsules import Capsules, Start, find_capsules
from recommender.profile.gaussian_process import GaussianProcess
from recommender.state.recent_feedback import RecentFeedback
from recommender.state.sequence import InteractionSequence


@dataclass(frozen=True)
class ReaderProfile:
    """A reader's latest answers, and the models that are fitted to them."""

    _posts: ReaderPosts
    _typed: TypedPreferences
    _capsule_start: Start
    _sequences: dict[tuple[int, float], InteractionSequence] = field(default_factory=dict)

    @cached_property
    def history(self) -> RecentFeedback:
        """A mute beats a like, so likes on a muted subject are left out."""
        history = RecentFeedback.of(self._posts.reader, self._posts.catalogue, self._posts.now)
        for exclusion in self._typed.exclusions:
            is_muted = (exclusion.by_word | exclusion.by_meaning)[history.rows]
            is_muted |= exclusion.penalty[history.rows] > ON_SUBJECT
            history = history[~(history.is_like & is_muted)]
        return history

    @cached_property
    def liked(self) -> Rows:
        return self.history.rows[self.history.is_like]

    @cached_property
    def taste(self) -> GaussianProcess:
        """How the reader's ratings differ from what their typed interests predict."""
        predicted = as_rating(self._typed.fit(self.history.rows))
        return GaussianProcess(self._posts.catalogue, self.history, predicted)

    @cached_property
    def affinities(self) -> LazyScores:
        """Posts' cosines to what the reader likes and to the rest, and products with today's."""
        space, history = self._posts.catalogue.space, self.history
        sides = np.array([history.is_like, ~history.is_like, history.todays_likes], np.float32)
        sums = sides @ space.vectors[history.rows]
        queries = np.vstack([l2_normalize(sums[:2]), sums[2]])
        return LazyScores(partial(space.cosines, queries), len(space.raw))

    @cached_property
    def capsules(self) -> Capsules:
        space = self._posts.catalogue.space
        return find_capsules(space.vectors[self.liked], space.spread, self._capsule_start)

    def sequence(self, length: int, before: float = np.inf) -> InteractionSequence:
        """The answers that a network reads."""
        if (key := (length, before)) not in self._sequences:
            reader, catalogue = self._posts.reader, self._posts.catalogue
            self._sequences[key] = InteractionSequence.of(reader, catalogue, length, before)
        return self._sequences[key]
