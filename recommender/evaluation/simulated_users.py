"""Readers whose wanted tags are known, on a catalogue that stands still."""

from collections.abc import Iterator

import numpy as np

from recommender.core.arrays import Mask, Rows
from recommender.evaluation.dataset import EvalDataset
from recommender.evaluation.metrics import DEPTH, auc, top_of_list
from recommender.evaluation.results import Measurement, segments_of
from recommender.pipeline.policy import FeedPolicy
from recommender.state.catalogue import Catalogue
from recommender.state.reader import ReaderState
from winnow.domain.events import Action, Event
from winnow.domain.progress import Advance

SIMULATED_CARDS = 30


class SimulatedUsers:
    """Serves cards to readers who like exactly the posts with their wanted tags."""

    def __init__(self, dataset: EvalDataset, seed: int) -> None:
        interactions = dataset.interactions
        self._dataset = dataset
        self._seed = seed
        self._state = interactions.empty_state()
        self._state.put_posts(interactions.posts)
        self._now = interactions.posts.posts[-1].published_at
        tags = [set(dataset.tags.get(post.id, ())) for post in interactions.posts.posts]
        by_reader = {
            reader: np.array([[not has.isdisjoint(one) for has in tags] for one in topics], bool)
            for reader, topics in dataset.wanted_tags.items()
        }
        self._relevant: dict[int, Mask] = {
            reader: topics
            for reader, topics in by_reader.items()
            if topics.any() and not topics.any(axis=0).all()
        }
        """A line for each of a reader's topics."""

    @property
    def catalogue(self) -> Catalogue:
        return self._state.catalogue

    @property
    def count(self) -> int:
        return len(self._relevant)

    @property
    def random_precision(self) -> float:
        """The precision of random cards."""
        return float(np.mean([topics.any(axis=0).mean() for topics in self._relevant.values()]))

    def from_typed_text(self, policy: FeedPolicy) -> Iterator[Measurement]:
        """The first ten cards, and the order of all posts, from the interests alone."""
        for reader_id, topics in self._relevant.items():
            reader, relevant = self.as_typed(reader_id), topics.max(axis=0)
            random = self._random(reader_id)
            context = policy.context(self._state, reader, self._now, random).prepared()
            scores = policy.pipeline.final.values(context, np.arange(len(self.catalogue)))
            cards = self.session(policy, self.as_typed(reader_id), DEPTH, rates=False)
            metrics = {"AUC": auc(scores, relevant)}
            metrics |= top_of_list(relevant[cards], int(relevant.sum()))
            metrics["coverage"] = float(topics[:, cards].any(axis=1).mean())
            if context.typed.interests:
                metrics["drift"] = float(np.mean([one.drift for one in context.typed.interests]))
            yield Measurement(reader_id, segments_of(reader), metrics)

    def from_ratings(self, policy: FeedPolicy, advance: Advance) -> dict[int, list[bool]]:
        """Each reader types nothing, likes what is relevant and dislikes the rest."""
        sessions = {}
        for reader, topics in self._relevant.items():
            cards = self.session(policy, ReaderState(reader), SIMULATED_CARDS, rates=True)
            sessions[reader] = topics.max(axis=0)[cards].tolist()
            advance(1)
        return sessions

    def session(self, policy: FeedPolicy, reader: ReaderState, count: int, *, rates: bool) -> Rows:
        """Cards one at a time, as the bot serves them, to a reader who is alone on the bot."""
        state, random = self._state.without_events(), self._random(reader.id)
        state.readers[reader.id] = reader
        for _ in range(count):
            if (pick := policy.pick(policy.context(state, reader, self._now, random))) is None:
                break
            state.apply(Event(reader.id, self._now, Action.SHOWN, pick.post_id, text=pick.interest))
            if rates:
                is_hit = self._relevant[reader.id][:, state.catalogue.row_of[pick.post_id]].any()
                answer = Action.LIKE if is_hit else Action.DISLIKE
                state.apply(Event(reader.id, self._now, answer, pick.post_id))
        return state.catalogue.rows(reader.seen)

    def as_typed(self, reader_id: int) -> ReaderState:
        events = self._dataset.interactions.events
        typed = (one for one in events if one.reader_id == reader_id and one.post_id is None)
        return ReaderState.after(reader_id, typed)

    def _random(self, reader_id: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, reader_id])
