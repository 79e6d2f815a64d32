from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta

from recommender.arrays import Rows
from recommender.models.scoring import Model, Untrained
from recommender.ranking.feed import build_feed
from recommender.ranking.ranker import Ranker
from recommender.ranking.request import Network, Request, Understanding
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

    def index(self, catalogue: Catalogue, rows: Rows | None = None) -> None:
        for network in self.networks.values():
            network.index(catalogue, rows)

    def prepare(self, requests: Sequence[Request]) -> None:
        """Only saves time, so a failure is left for each request to meet."""
        if len(batch := [one for one in requests if one.understanding.networks]) > 1:
            for network in self.networks.values():
                with suppress(Exception):
                    network.prepare(batch)

    def ranker(self, name: str, understanding: Understanding, max_age: timedelta) -> Ranker:
        feed = build_feed(self.model, max_age, self.sources)
        return Ranker(name, replace(understanding, networks=self.networks), feed)
