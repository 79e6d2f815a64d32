"""The two rankers, and the cut between them."""

from dataclasses import dataclass

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import Floats, Rows, places_within
from recommender.pipeline.buckets import buckets_of
from recommender.pipeline.candidates import Candidates
from recommender.ranking.features import LiveFeatures
from recommender.ranking.scoring import RankingModel
from recommender.ranking.value import as_value

FEWEST_OF_A_BUCKET = 50


@dataclass(frozen=True)
class LightRanker:
    """Scores every candidate, from the features that are cheap."""

    model: RankingModel

    def values(self, context: RankingContext, rows: Rows) -> Floats:
        return as_value(self.model.light(LiveFeatures(context, rows)))


@dataclass(frozen=True)
class FinalRanker:
    """Scores the shortlist, from all features."""

    model: RankingModel

    def values(self, context: RankingContext, rows: Rows) -> Floats:
        return as_value(self.model.final(LiveFeatures(context, rows)))


@dataclass(frozen=True)
class TopKPerBucket:
    """A plain top would leave a weak bucket with nothing. Interests share `size` between them."""

    size: int

    def keep(self, context: RankingContext, candidates: Candidates) -> Rows:
        places = places_within(buckets_of(context, candidates), candidates.values)
        each = max(
            self.size // max(len(context.typed.interests), 1), min(self.size, FEWEST_OF_A_BUCKET)
        )
        return np.argsort(places, kind="stable")[: np.count_nonzero(places < each)]
