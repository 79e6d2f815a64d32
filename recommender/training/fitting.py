from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
from catboost import CatBoost, Pool
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from recommender.arrays import Floats, Integers, Mask
from recommender.models.boosted import Boosted, Head, Trees
from recommender.ranking.features import COSTLY_GROUPS, Features, as_matrix, group_of
from recommender.training.examples import Examples, FeatureTable

FEWEST_EXAMPLES = 50
"""Of an action beside its absence in one sitting. With fewer, its head is the base rate."""

_BOOSTING = {
    # Learns the order within a group, and not how generous its reader was that day.
    "loss_function": "PairLogit:max_pairs=200",
    "iterations": 500,
    "learning_rate": 0.06,
    "depth": 5,
    "l2_leaf_reg": 30,
    "border_count": 64,
    "bootstrap_type": "Bernoulli",
    "subsample": 0.5,
    "leaf_estimation_iterations": 1,
    "verbose": False,
    "allow_writing_files": False,
}
_LIGHT = {"loss_function": "RMSE", "iterations": 100, "learning_rate": 0.2}


def fit_heads(
    examples: Examples, labels: Mapping[str, Mask], groups: Collection[str], seed: int
) -> Boosted:
    names = [name for name in examples.features if group_of(name) in groups]
    sittings = examples.sittings()
    heads: dict[str, Head] = {}
    for action, happened in labels.items():
        heads[action] = Head(float(happened.mean()))
        counts, sizes = np.bincount(sittings, happened), np.bincount(sittings)
        if np.minimum(counts, sizes - counts).sum() >= FEWEST_EXAMPLES:
            # Where readers only ever give two answers, one head is the other's mirror.
            mirror = next(
                (h for a, h in heads.items() if h.trees and (labels[a] != happened).all()), None
            )
            if mirror:
                heads[action] = Head(
                    1 - mirror.base_rate, mirror.trees, -mirror.slope, -mirror.intercept
                )
                continue
            trees = _fit(examples.features, names, happened * 1.0, sittings, {"random_seed": seed})
            slope, intercept = _platt(trees.predict(examples.features), happened)
            heads[action] = Head(float(happened.mean()), trees, slope, intercept)
    return Boosted(heads, float(examples.times.max()))


def with_light_ranker(
    model: Boosted, pools: FeatureTable, groups: Collection[str], seed: int
) -> Boosted:
    """It learns from whole pools of candidates, since those are what it will cut, and the posts
    that were shown are only their best."""
    features = pools.features()
    targets = model.combined(features) if features else np.zeros(1)
    if not np.ptp(targets):
        return model
    names = [name for name in features if group_of(name) in set(groups) - COSTLY_GROUPS]
    options = _LIGHT | {"random_seed": seed}
    return replace(model, imitation=_fit(features, names, targets, pools.requests(), options))


def _fit(
    features: Features,
    names: Sequence[str],
    targets: Floats,
    groups: Integers,
    options: Mapping[str, object],
) -> Trees:
    order = np.argsort(groups, kind="stable")
    pool = Pool(as_matrix(features, names)[order], targets[order], group_id=groups[order])
    return Trees(CatBoost({**_BOOSTING, **options}).fit(pool), names)


def _platt(scores: Floats, happened: Mask) -> tuple[float, float]:
    """Platt scaling: the slope and intercept of the sigmoid that turns scores into chances."""
    signs = np.where(happened, 1, -1)

    def loss(line: Floats) -> tuple[float, Floats]:
        margins = signs * (line[0] * scores + line[1])
        slopes = -signs * expit(-margins)
        return -log_expit(margins).mean(), np.array([(slopes * scores).mean(), slopes.mean()])

    # The bound keeps the order of the trees, and keeps a perfect fit from saturating into ties.
    bounds = [(0, 10 / (np.ptp(scores) or 1)), (None, None)]
    slope, intercept = minimize(loss, np.zeros(2), jac=True, bounds=bounds).x
    return float(slope), float(intercept)
