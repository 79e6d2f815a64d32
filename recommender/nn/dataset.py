"""A log as the networks learn from it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np
import torch

from recommender.core.arrays import Integers, Rows
from recommender.nn.featurizer import ItemFeatures, ItemFeaturizer
from recommender.state.catalogue import Catalogue
from recommender.state.interaction_log import InteractionLog
from recommender.state.reader import ReaderState
from recommender.state.sequence import InteractionSequence
from winnow.domain.events import Surface

LATEST_SHARE = 0.2
NOVELTY = 0.1, 0.9
SMALL_LOG = 100_000


class TrainingData:
    """The posts and each reader's sequence, with the seeded randomness of one training."""

    def __init__(self, interactions: InteractionLog, device: torch.device, seed: int) -> None:
        """Posts published after the log ends are left out, and so is what readers forwarded."""
        events = [event for event in interactions.events if event.context is not Surface.FORWARD]
        by_reader = defaultdict(list)
        for event in events:
            by_reader[event.reader_id].append(event)
        mentioned, posts = {event.post_id for event in events}, interactions.posts
        forwarded = {one.post_id for one in interactions.events if one.context is Surface.FORWARD}
        existing = [
            index
            for index, post in enumerate(posts.posts)
            if post.id in mentioned
            or (post.published_at <= events[-1].time and post.id not in forwarded)
        ]
        self.device, self._seed, self.random = device, seed, np.random.default_rng(seed)
        self.catalogue = Catalogue(posts.vectors.shape[1])
        self.catalogue.put(posts.take(existing))
        self.rows = np.arange(len(self.catalogue))
        readers = (ReaderState.after(reader, past) for reader, past in by_reader.items())
        answering = (one for one in readers if one.steps)
        self.sequences = [InteractionSequence.of(one, self.catalogue) for one in answering]
        self.featurizer = ItemFeaturizer.fit(self.catalogue, self.sequences, self.random)

    @contextmanager
    def seeded(self, purpose: str) -> Iterator[None]:
        self.random = np.random.default_rng([self._seed, *purpose.encode()])
        with torch.random.fork_rng():
            torch.manual_seed(int(self.random.integers(2**62)))
            yield

    @cached_property
    def posts(self) -> ItemFeatures:
        """All of the catalogue, by row."""
        return self.featurizer.transform(self.catalogue, self.rows, self.device)

    @cached_property
    def title_words(self) -> torch.Tensor:
        return self.tensor(self.featurizer.title_words(self.catalogue, self.rows))

    @cached_property
    def likes(self) -> list[Rows]:
        """By reader, oldest first."""
        return [sequence.liked for sequence in self.sequences]

    @cached_property
    def answer_counts(self) -> Integers:
        return self._counts([sequence.rows for sequence in self.sequences])

    @cached_property
    def like_counts(self) -> Integers:
        return self._counts(self.likes)

    @cached_property
    def novelty(self) -> float:
        """How often a network will meet a post that it does not know: the share of the latest
        answers that are about posts unanswered before. Near 1 for news, and near 0 for films."""
        rows = np.concatenate([sequence.rows for sequence in self.sequences])
        times = np.concatenate([sequence.times for sequence in self.sequences])
        is_latest = times >= np.quantile(times, 1 - LATEST_SHARE)
        return float(np.clip(1 - np.isin(rows[is_latest], rows[~is_latest]).mean(), *NOVELTY))

    def epochs(self, for_a_small_log: float) -> float:
        """A larger log gives as many steps in fewer passes, down to one."""
        return max(for_a_small_log * min(SMALL_LOG / self.answer_counts.sum(), 1), 1)

    def tensor(self, values: np.typing.ArrayLike) -> torch.Tensor:
        return torch.as_tensor(values, device=self.device)

    def _counts(self, rows: list[Rows]) -> Integers:
        return np.bincount(np.concatenate(rows), minlength=len(self.catalogue))
