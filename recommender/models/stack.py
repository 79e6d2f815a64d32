from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from recommender.models.scoring import Model, Untrained
from recommender.ranking.feed import build_feed
from recommender.ranking.ranker import Ranker
from recommender.ranking.request import Network, Understanding
from recommender.state.catalogue import Catalogue


@dataclass(frozen=True)
class Stack:
    """All that training adds to the feed. It serves, and is rolled back, as one."""

    model: Model = field(default_factory=Untrained)
    networks: Mapping[str, Network] = field(default_factory=dict)
    sources: Sequence[str] = ()
    """The networks that propose candidates."""

    @property
    def history(self) -> int:
        return max((network.history for network in self.networks.values()), default=0)

    def index(self, catalogue: Catalogue) -> None:
        for network in self.networks.values():
            network.index(catalogue)

    def ranker(self, name: str, understanding: Understanding, max_age: timedelta) -> Ranker:
        feed = build_feed(self.model, max_age, self.sources)
        return Ranker(name, replace(understanding, networks=self.networks), feed)
