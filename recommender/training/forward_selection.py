"""Which networks earn a place on the request path. They join one at a time, the most useful
first, for as long as one passes the gate against all that have joined before it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, ndtri
from scipy.stats import rankdata

from recommender.core.arrays import Floats
from recommender.pipeline.default import LEARNED_QUOTA, build_pipeline
from recommender.pipeline.pipeline import Pipeline
from recommender.ranking.features import group_of
from recommender.ranking.scoring import HeuristicRanker
from recommender.retrieval.neural import NeuralRetriever
from recommender.training.examples import Examples
from recommender.training.gate import compare_models, ordered_pairs, paired_t_test
from recommender.training.retrieval_recall import Retrieval
from winnow.domain.models import GateOutcome, GateResult

PAIRS_PER_READER_DAY = 100
RIDGE = 10.0
LEAST_RECALL_GAIN = 0.01
"""Less is not worth a source's time on every request, however sure."""


def as_features(names: Collection[str], base: Floats, examples: Examples) -> dict[str, GateResult]:
    """`base` is the score of a ranker without networks. Neither it nor they saw `examples`."""

    def scores(joined: Sequence[str]) -> Floats:
        columns = [c for name, c in examples.features.items() if group_of(name) in joined]
        return _blend(np.column_stack([base, *columns]), examples) if joined else base

    compare = partial(compare_models, held_out=examples, examples=len(examples))
    return _select_greedily(names, scores, compare)


def pipeline_with_all_retrievers(names: Sequence[str], max_age: timedelta) -> Pipeline:
    """Every source at its largest quota, so that any smaller one can be cut from its proposal."""
    plain = build_pipeline(HeuristicRanker(), max_age)
    learned = (NeuralRetriever(name, LEARNED_QUOTA) for name in names)
    return replace(plain, retrievers=[*plain.retrievers, *learned])


def as_sources(names: Collection[str], retrievals: Sequence[Retrieval]) -> dict[str, GateResult]:
    """The pool does not grow, so a network has to find more than the posts that it displaces."""

    def recalls(joined: Sequence[str]) -> Floats:
        sources = build_pipeline(HeuristicRanker(), timedelta.max, joined).retrievers
        quotas = {source.name: source.quota for source in sources}
        return np.array([retrieval.recall(quotas) for retrieval in retrievals])

    def compare(new: Floats, old: Floats) -> GateResult:
        return paired_t_test(new, old, np.ones(len(new)), len(new), LEAST_RECALL_GAIN)

    return _select_greedily(names, recalls, compare)


def _select_greedily(
    names: Collection[str],
    results: Callable[[Sequence[str]], Floats],
    compare: Callable[[Floats, Floats], GateResult],
) -> dict[str, GateResult]:
    joined: list[str] = []
    trials: dict[str, GateResult] = {}
    while waiting := [name for name in names if name not in joined]:
        before = results(joined)
        trials |= {name: compare(results([*joined, name]), before) for name in waiting}
        passed = [name for name in waiting if trials[name].outcome is GateOutcome.PROMOTED]
        if not passed:
            break
        joined.append(max(passed, key=lambda name: trials[name].challenger or 0))
    return trials


def _blend(columns: Floats, examples: Examples) -> Floats:
    """Logistic regression on the gate's own pairs. Each half of the reader-days is scored by the
    other half's weights, or any column would seem to help."""
    # Normal scores, since a line fits a skewed column in its tail and not where most pairs are.
    columns = ndtri(rankdata(columns, axis=0) / (len(columns) + 1))
    is_odd, blended = examples.reader_days() % 2 == 1, np.zeros(len(columns))
    for half in (is_odd, ~is_odd):
        blended[half] = columns[half] @ _pairwise_weights(columns[~half], examples[~half])
    return blended


def _pairwise_weights(columns: Floats, examples: Examples) -> Floats:
    random, leads, weights = np.random.default_rng(0), [np.empty((0, columns.shape[1]))], []
    for better, worse, weight in ordered_pairs(examples):
        drawn = random.permutation(len(better))[:PAIRS_PER_READER_DAY]
        leads.append(columns[better[drawn]] - columns[worse[drawn]])
        weights += [weight / len(drawn)] * len(drawn)
    lead, weight_of_pair = np.vstack(leads), np.array(weights)

    def loss(line: Floats) -> tuple[float, Floats]:
        margins = lead @ line
        value = RIDGE * line @ line / 2 - weight_of_pair @ log_expit(margins)
        return float(value), RIDGE * line - (weight_of_pair * expit(-margins)) @ lead

    return minimize(loss, np.zeros(columns.shape[1]), jac=True).x
