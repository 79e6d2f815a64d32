"""Scores each later answer from the events strictly before it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from recommender.context.context import RankingContext
from recommender.context.user_models import UserModels
from recommender.core.arrays import Floats, Rows
from recommender.evaluation.metrics import auc, top_of_list
from recommender.evaluation.results import Measurement, segments_of
from recommender.ranking.features import GROUPS
from recommender.ranking.scoring import RankingModel
from recommender.state.interaction_log import Impression, InteractionLog, walk
from recommender.training.examples import FeatureTable
from winnow.domain.events import Action, Event

ProbeFn = Callable[[RankingContext, Rows], Floats]
"""A score that needs more of a request than its features."""


@dataclass(frozen=True)
class Replay:
    """The test answers, with each variant's score for each."""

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
    interactions: InteractionLog,
    tests: Sequence[Impression],
    user_models: UserModels,
    models: Mapping[str, RankingModel],
    probes: Mapping[str, ProbeFn],
    seed: int,
    on_request: Callable[[int, RankingContext], None],
) -> Replay:
    """Retrieval, filters and reranking are bypassed: the log has already chosen the posts.

    A model's score depends on one post's features alone, so all are predicted together at the end.
    """
    random, table = np.random.default_rng(seed), FeatureTable([*GROUPS, *user_models.networks])
    answers: list[Event] = []
    segments: list[tuple[str, ...]] = []
    probed: dict[str, list[Floats]] = {name: [] for name in probes}
    for index, (state, reader, impression, rows) in enumerate(walk(interactions, tests)):
        context = RankingContext(state, reader, impression.time, random, user_models).prepared()
        answers += impression.answers
        segments += [segments_of(reader)] * len(rows)
        table.add(context, rows)
        for name, probe in probes.items():
            probed[name].append(probe(context, rows))
        on_request(index, context)
    features = table.features()
    scores = {name: model.final(features) for name, model in models.items()}
    return Replay(answers, segments, scores | {n: np.concatenate(p) for n, p in probed.items()})
