from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta

from recommender.context.context import RankingContext
from recommender.context.user_models import Network, UserModels
from recommender.core.arrays import Rows
from recommender.pipeline.default import build_pipeline
from recommender.pipeline.policy import FeedPolicy
from recommender.ranking.scoring import HeuristicRanker, RankingModel
from recommender.state.catalogue import Catalogue


@dataclass(frozen=True)
class ModelBundle:
    """All that training adds to the feed. It serves, and is rolled back, as one."""

    ranker: RankingModel = field(default_factory=HeuristicRanker)
    networks: Mapping[str, Network] = field(default_factory=dict)
    retrievers: Sequence[str] = ()
    """The networks that propose candidates."""

    @property
    def history(self) -> int:
        return max((network.history for network in self.networks.values()), default=0)

    def index(self, catalogue: Catalogue, rows: Rows | None = None) -> None:
        for network in self.networks.values():
            network.index(catalogue, rows)

    def prepare(self, contexts: Sequence[RankingContext]) -> None:
        """Only saves time, so a failure is left for each request to meet."""
        if len(batch := [one for one in contexts if one.user_models.networks]) > 1:
            for network in self.networks.values():
                with suppress(Exception):
                    network.prepare(batch)

    def policy(self, name: str, user_models: UserModels, max_age: timedelta) -> FeedPolicy:
        pipeline = build_pipeline(self.ranker, max_age, self.retrievers)
        return FeedPolicy(name, replace(user_models, networks=self.networks), pipeline)
