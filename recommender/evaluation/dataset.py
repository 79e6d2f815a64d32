"""What is evaluated: a log, and apart from it the ground truth, which no ranker sees."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np

from recommender.state.interaction_log import InteractionLog


@dataclass(frozen=True)
class EvalDataset:
    """An interaction log, the time at which its test part begins, and its tags."""

    interactions: InteractionLog
    test_from: datetime | None
    reader_names: Mapping[int, str]
    post_names: Mapping[int, str]
    tags: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """By post."""
    wanted_tags: Mapping[int, Sequence[Sequence[str]]] = field(default_factory=dict)
    """By reader: the tags of each of their topics."""

    def with_audience(self, size: int, random: np.random.Generator) -> "EvalDataset":
        """As if the bot had only `size` of these readers."""
        chosen = set(random.permutation(sorted(self.reader_names))[:size].tolist())
        return replace(
            self,
            interactions=self.interactions.of_readers(chosen),
            wanted_tags={one: tags for one, tags in self.wanted_tags.items() if one in chosen},
        )
