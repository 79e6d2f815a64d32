"""Scores each later answer from the events strictly before it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from domain.events import Action, Event
from recommender.arrays import Floats
from recommender.evaluation.metrics import auc, top_of_list
from recommender.evaluation.results import Measurement, segments_of
from recommender.ranking.ranker import Ranker
from recommender.ranking.request import Request
from recommender.state.recording import Recording, Showing, walk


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
    recording: Recording, tests: Sequence[Showing], rankers: Mapping[str, Ranker], seed: int
) -> Replay:
    """Retrieval, filters and the slate are bypassed: the log has already chosen the posts."""
    random = np.random.default_rng(seed)
    answers: list[Event] = []
    segments: list[tuple[str, ...]] = []
    scores: dict[str, list[Floats]] = {name: [np.empty(0)] for name in rankers}
    for state, reader, showing, rows in walk(recording, tests):
        answers += showing.answers
        segments += [segments_of(reader)] * len(rows)
        # Variants that understand the reader alike share what a request derives.
        requests: dict[int, Request] = {}
        for name, ranker in rankers.items():
            request = ranker.request(state, reader, showing.time, random)
            request = requests.setdefault(id(ranker.understanding), request)
            scores[name].append(ranker.pipeline.score(request, rows))
    return Replay(
        answers, segments, {name: np.concatenate(parts) for name, parts in scores.items()}
    )
