"""Scores each later answer from the events strictly before it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from domain.events import Action, Event
from recommender.arrays import Floats, Rows
from recommender.evaluation.metrics import auc, top_of_list
from recommender.evaluation.results import Measurement, segments_of
from recommender.models.scoring import Model
from recommender.ranking.features import GROUPS
from recommender.ranking.request import Request, Understanding
from recommender.state.recording import Recording, Showing, walk
from recommender.training.examples import FeatureTable

Probe = Callable[[Request, Rows], Floats]
"""A score that needs more of a request than its features."""


@dataclass(frozen=True)
class Replay:
    answers: list[Event]
    segments: list[tuple[str, ...]]
    """Of the reader, when each answer was scored."""
    scores: dict[str, Floats]

    def measurements(self, variant: str, seed: int) -> list[Measurement]:
        """By request where the log has them, a like against all else. Otherwise by reader, likes
        against dislikes. A list needs one of each to be measured."""
        has_requests = any(answer.request for answer in self.answers)
        groups = defaultdict(list)
        # Shuffled, so that ties are not broken by the order of the log.
        for index in np.random.default_rng(seed).permutation(len(self.answers)).tolist():
            answer = self.answers[index]
            if has_requests or answer.action is not Action.SKIP:
                groups[answer.reader_id, answer.request].append(index)
        is_like = np.array([answer.action is Action.LIKE for answer in self.answers])
        measurements = []
        for (reader, _), members in groups.items():
            liked, scores = is_like[members], self.scores[variant][members]
            if liked.any() and not liked.all():
                hits = liked[np.argsort(-scores, kind="stable")]
                metrics = {"AUC": auc(scores, liked)} | top_of_list(hits, int(liked.sum()))
                measurements.append(Measurement(reader, self.segments[min(members)], metrics))
        return measurements


def replay(
    recording: Recording,
    tests: Sequence[Showing],
    understanding: Understanding,
    models: Mapping[str, Model],
    probes: Mapping[str, Probe],
    seed: int,
    on_request: Callable[[int, Request], None],
) -> Replay:
    """Retrieval, filters and the slate are bypassed: the log has already chosen the posts.

    A model's score depends on one post's features alone, so all are predicted together at the end.
    """
    random, table = np.random.default_rng(seed), FeatureTable([*GROUPS, *understanding.networks])
    answers: list[Event] = []
    segments: list[tuple[str, ...]] = []
    probed: dict[str, list[Floats]] = {name: [] for name in probes}
    for index, (state, reader, showing, rows) in enumerate(walk(recording, tests)):
        request = Request(state, reader, showing.time, random, understanding).prepared()
        answers += showing.answers
        segments += [segments_of(reader)] * len(rows)
        table.add(request, rows)
        for name, probe in probes.items():
            probed[name].append(probe(request, rows))
        on_request(index, request)
    features = table.features()
    scores = {name: model.final(features) for name, model in models.items()}
    return Replay(answers, segments, scores | {n: np.concatenate(p) for n, p in probed.items()})
