from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Self

import numpy as np

from recommender.context.posts import ReaderPosts
from recommender.context.profile import ReaderProfile
from recommender.context.typed import TypedPreferences
from recommender.context.user_models import ScoreFn, UserModels
from recommender.state.catalogue import Catalogue
from recommender.state.reader import ReaderState
from recommender.state.store import Crowd, FeatureStore


@dataclass(frozen=True)
class RankingContext:
    """One reader at one moment: all that a stage may read.

    Each of its parts works a value out when a stage first asks, and later stages share that.
    """

    _store: FeatureStore
    reader: ReaderState
    now: datetime
    random: np.random.Generator
    user_models: UserModels
    _scorers: dict[str, ScoreFn] = field(default_factory=dict, init=False)

    @property
    def catalogue(self) -> Catalogue:
        """The posts, with statistics that owe nothing to other readers' private ones."""
        return self.posts.catalogue

    @property
    def crowd(self) -> Crowd:
        """What all readers have made of the posts."""
        return self._store.crowd

    @cached_property
    def posts(self) -> ReaderPosts:
        """Which posts the reader may see, has seen, or follows."""
        return ReaderPosts(self._store, self.reader, self.now)

    @cached_property
    def typed(self) -> TypedPreferences:
        """How the posts fit the reader's interests and exclusions."""
        return TypedPreferences(self.posts, self.user_models)

    @cached_property
    def profile(self) -> ReaderProfile:
        """What the reader's ratings say."""
        return ReaderProfile(self.posts, self.typed, self.user_models.capsule_start)

    def network_scores(self, network: str) -> ScoreFn:
        if network not in self._scorers:
            self._scorers[network] = self.user_models.networks[network].scorer(self)
        return self._scorers[network]

    def prepared(self) -> Self:
        """For offline use, where waiting for a language model holds nobody up."""
        if interests := list(self.reader.preferences.interests.values()):
            self.user_models.prepare(interests, [])
        return self
