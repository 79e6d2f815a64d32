"""Runs every protocol that the subject has the data for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from domain.errors import WinnowError
from domain.events import Action
from recommender.evaluation import contenders as names
from recommender.evaluation.contenders import Contenders
from recommender.evaluation.metrics import DEPTH
from recommender.evaluation.replay import Replay, replay
from recommender.evaluation.results import Measurement, Table, summarise
from recommender.evaluation.topics import SIMULATED_CARDS, TopicReaders
from recommender.interests.variants import InterestVariant
from recommender.state.recording import showings

HELD_OUT_SHARE = 0.3
"""Of the answers, where the subject does not say from when to test."""


@dataclass(frozen=True)
class Evaluation:
    contenders: Contenders
    chosen: Sequence[str]
    """Variants to compare with the served ranker. Empty for all that apply."""
    seed: int
    on_step: Callable[[str], None]

    def __post_init__(self) -> None:
        for name in self.chosen:
            if name not in names.NAMES:
                raise WinnowError(
                    f"There is no variant {name}. Choose from: {', '.join(names.NAMES)}"
                )
        if names.TAGS in self.chosen and not self.contenders.subject.tags:
            raise WinnowError(f"The variant {names.TAGS} needs posts with tags.")

    def topics(self) -> list[Table]:
        subject = self.contenders.subject
        if not subject.wanted_tags:
            return []
        readers = TopicReaders(subject, self.seed)
        if not readers.count:
            raise WinnowError("No reader's wanted_tags tell some posts from the rest.")
        return [self._typed_text(readers), self._learning(readers)]

    def replay(self) -> Replay:
        subject = self.contenders.subject
        recording, everything = subject.recording, showings(subject.recording.events)
        tests = everything[round(len(everything) * (1 - HELD_OUT_SHARE)) :]
        if subject.test_from:
            tests = [showing for showing in everything if showing.time >= subject.test_from]
        has_interests = any(event.action is Action.ADD_INTEREST for event in recording.events)
        applicable = names.FOR_RATINGS + (names.FOR_TYPED_TEXT if has_interests else ())
        rankers = {
            self.contenders.label(name): self.contenders.ranker(name, timeless=False)
            for name in self._among(applicable)
        }
        self.on_step(f"Replaying {len(tests):,} requests")
        return replay(recording, tests, rankers, self.seed)

    def _typed_text(self, readers: TopicReaders) -> Table:
        results = {}
        for name in self._among(names.FOR_TYPED_TEXT):
            self.on_step(f"Ranking from typed text: {name}")
            ranker = self.contenders.ranker(name, timeless=True)
            results[self.contenders.label(name)] = list(readers.from_typed_text(ranker))
        method = "All posts ranked from the typed text alone, whatever their age; by reader."
        return Table("topics", method, summarise(results, self.seed))

    def _learning(self, readers: TopicReaders) -> Table:
        results, curves = {}, {}
        for name in self._among([names.MAX_MIN] if self.chosen else []):
            self.on_step(f"Simulating readers who type nothing: {name}")
            sessions = readers.from_ratings(self.contenders.ranker(name, timeless=True))
            curves[name] = np.mean(list(sessions.values()), axis=0).tolist()
            results[name] = [
                Measurement(reader, (), _precision_by_tens(hits))
                for reader, hits in sessions.items()
            ]
        curves["random"] = [readers.chance] * SIMULATED_CARDS
        method = (
            "Precision for simulated readers who type nothing and rate every card by their wanted "
            f"tags; random cards give {readers.chance:.3f}."
        )
        return Table("learning", method, summarise(results, self.seed), curves)

    def _among(self, applicable: Sequence[str]) -> list[str]:
        if self.chosen:
            return [names.SERVED, *(name for name in applicable if name in self.chosen)]
        # Asking a language model costs time and perhaps money, so it is never done unasked.
        unasked = {str(variant) for variant in InterestVariant if variant.needs_language_model}
        if not self.contenders.subject.tags:
            unasked.add(names.TAGS)
        return [names.SERVED, *(name for name in applicable if name not in unasked)]


def replay_table(replays: Sequence[Replay], seed: int) -> list[Table]:
    """Over one audience, or over several samples, each of which then counts as one measurement."""
    results: dict[str, list[Measurement]] = {}
    for sample, one in enumerate(replays):
        for variant in one.scores:
            measurements = one.measurements(variant, seed)
            if len(replays) > 1 and measurements:
                measurements = [_mean_of(measurements, sample)]
            results.setdefault(variant, []).extend(measurements)
    if not any(results.values()):
        return []
    has_requests = any(answer.request for one in replays for answer in one.answers)
    unit = "by request" if has_requests else "by reader, likes against dislikes"
    if len(replays) > 1:
        unit += ", then over the samples"
    method = f"Later answers, each scored from earlier events only; {unit}."
    return [Table("replay", method, summarise(results, seed, paired="AUC"))]


def _mean_of(measurements: Sequence[Measurement], sample: int) -> Measurement:
    means = {
        name: float(np.mean([one.metrics[name] for one in measurements]))
        for name in measurements[0].metrics
    }
    return Measurement(sample, (), means)


def _precision_by_tens(hits: Sequence[bool]) -> dict[str, float]:
    return {
        f"cards {start + 1}-{start + DEPTH}": float(np.mean(hits[start : start + DEPTH]))
        for start in range(0, len(hits), DEPTH)
    }
