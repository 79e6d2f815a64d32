"""Fits the final ranker's heads, and distils the light ranker from them.

Source: Prokhorenkova et al. (2018), "CatBoost: Unbiased Boosting with Categorical Features",
arXiv:1706.09516.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
from catboost import CatBoost, Pool
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from recommender.core.arrays import Floats, Integers, Mask
from recommender.ranking.features import COSTLY_GROUPS, Features, as_matrix, group_of
from recommender.ranking.gbdt import GbdtRanker, Head, Trees
from recommender.training.examples import Examples, FeatureTable

FEWEST_EXAMPLES = 50
"""Of an action beside its absence within a group. With fewer, its head is the base rate."""
TYPICAL_PAIRS, MOST_PAIRS = 30, 200


@dataclass(frozen=True)
class BoostingConfig:
    """CatBoost's options, under its own names."""

    loss_function: str = f"PairLogit:max_pairs={MOST_PAIRS}"
    """It learns the order within a group, and not how generous its reader was that day."""
    iterations: int = 500
    learning_rate: float = 0.06
    depth: int = 5
    l2_leaf_reg: float = 30
    border_count: int = 64
    bootstrap_type: str = "Bernoulli"
    subsample: float = 0.5
    leaf_estimation_iterations: int = 1
    random_seed: int = 0


HEAD_CONFIG = BoostingConfig()
LIGHT_CONFIG = BoostingConfig(loss_function="RMSE", iterations=100, learning_rate=0.2)


def fit_heads(
    examples: Examples, labels: Mapping[str, Mask], groups: Collection[str], seed: int
) -> GbdtRanker:
    names = [name for name in examples.features if group_of(name) in groups]
    group_ids = examples.group_ids()
    heads: dict[str, Head] = {}
    for action, happened in labels.items():
        # Where readers only ever give two answers, one head is the other's mirror.
        opposite = next((heads[one] for one in heads if (labels[one] != happened).all()), None)
        if opposite:
            heads[action] = Head(
                1 - opposite.base_rate, opposite.trees, -opposite.slope, -opposite.intercept
            )
        else:
            heads[action] = _fit_head(examples.features, names, happened, group_ids, seed)
    return GbdtRanker(heads, float(examples.times.max()))


def _fit_head(
    features: Features, names: Sequence[str], happened: Mask, group_ids: Integers, seed: int
) -> Head:
    counts, sizes = np.bincount(group_ids, happened), np.bincount(group_ids)
    if np.minimum(counts, sizes - counts).sum() < FEWEST_EXAMPLES:
        return Head(float(happened.mean()))
    # A long list has more pairs than it has evidence.
    weights = np.sqrt(TYPICAL_PAIRS / np.clip(counts * (sizes - counts), 1, MOST_PAIRS))
    config = replace(HEAD_CONFIG, random_seed=seed)
    trees = _fit(features, names, happened * 1.0, group_ids, config, weights)
    return Head(float(happened.mean()), trees, *_platt(trees.predict(features), happened))


def with_light_ranker(
    model: GbdtRanker, pools: FeatureTable, groups: Collection[str], seed: int
) -> GbdtRanker:
    """It learns from whole pools of candidates, since those are what it will cut, and the posts
    that were shown are only their best."""
    features = pools.features()
    targets = model.combined(features) if features else np.zeros(1)
    if not np.ptp(targets):
        return model
    names = [name for name in features if group_of(name) in set(groups) - COSTLY_GROUPS]
    config = replace(LIGHT_CONFIG, random_seed=seed)
    return replace(model, distilled=_fit(features, names, targets, pools.requests(), config))


def _fit(
    features: Features,
    names: Sequence[str],
    targets: Floats,
    groups: Integers,
    config: BoostingConfig,
    group_weights: Floats | None = None,
) -> Trees:
    order = np.argsort(groups, kind="stable")
    pool = Pool(as_matrix(features, names)[order], targets[order], group_id=groups[order])
    if group_weights is not None:
        pool.set_group_weight(group_weights[groups[order]])
    options = asdict(config) | {"verbose": False, "allow_writing_files": False}
    return Trees(CatBoost(options).fit(pool), names)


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
