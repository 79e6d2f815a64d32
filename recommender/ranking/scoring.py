"""What the feed asks of a model, and the one that needs no training."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from recommender.context.typed import as_rating
from recommender.core.arrays import Floats
from recommender.ranking.features import Features

LIKES_WEIGHT = 0.5
CROWD_LIMIT = 0.3  # So that no crowd outweighs a well-matched interest.
FRESH_WEIGHT, FRESH_HOURS = 0.2, 24.0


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
class HeuristicRanker:
    timeless: bool = False
    trained_until: float = -np.inf

    def final(self, features: Features) -> Floats:
        approval = 2 * features["crowd.approval_today"] + 0.5 * features["crowd.approval_ever"]
        # Hyperbolic, so that among old posts the newer still comes first.
        freshness = 0 if self.timeless else 1 / (1 + features["post.hours"] / FRESH_HOURS)
        return (
            interest_prior(features)
            + features["taste.shift"]
            + LIKES_WEIGHT * features["taste.to_likes"]
            + CROWD_LIMIT * np.tanh(approval / CROWD_LIMIT)
            + FRESH_WEIGHT * freshness
        )

    def light(self, features: Features) -> Floats:
        return self.final(features)
