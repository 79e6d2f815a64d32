"""What the pipeline asks of a ranking model, and Winnow's own heuristic that needs no training."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from recommender.context.typed import as_rating
from recommender.core.arrays import Floats
from recommender.ranking.features import Features


class RankingModel(Protocol):
    """Both scores are on the scale of a rating, and depend on no other candidate."""

    @property
    def trained_until(self) -> float: ...

    def light(self, features: Features) -> Floats: ...

    def final(self, features: Features) -> Floats: ...


def interest_prior(features: Features) -> Floats:
    """What the reader typed. Every model adds it, since few readers type and it cannot be learned
    from the rest."""
    return as_rating(features["interest.fit"] - features["interest.penalty"])


@dataclass(frozen=True)
class HeuristicConfig:
    """Weights on the scale of a rating."""

    likes_weight: float = 0.5
    crowd_limit: float = 0.3
    """The most that the crowd adds, so that no crowd outweighs a well-matched interest."""
    freshness_weight: float = 0.2
    freshness_hours: float = 24.0
    """The age at which a post has half its freshness."""


@dataclass(frozen=True)
class HeuristicRanker:
    """A fixed sum of features, which serves until a trained ranker beats it."""

    timeless: bool = False
    """Leaves freshness out, for a catalogue that stands still."""
    trained_until: float = -np.inf
    config: HeuristicConfig = HeuristicConfig()

    def final(self, features: Features) -> Floats:
        config = self.config
        approval = 2 * features["crowd.approval_today"] + 0.5 * features["crowd.approval_ever"]
        # Hyperbolic, so that among old posts the newer still comes first.
        fresh = 0 if self.timeless else 1 / (1 + features["post.hours"] / config.freshness_hours)
        return (
            interest_prior(features)
            + features["taste.shift"]
            + config.likes_weight * features["taste.to_likes"]
            + config.crowd_limit * np.tanh(approval / config.crowd_limit)
            + config.freshness_weight * fresh
        )

    def light(self, features: Features) -> Floats:
        return self.final(features)
