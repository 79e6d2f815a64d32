"""The trained rankers: CatBoost heads that predict each action, and a light model distilled from
them. They are stored as JSON and CatBoost's own format, never as a pickle.

Sources: the weighted sum over actions follows X's feed code (github.com/xai-org/x-algorithm, 2026).
The trees are those of Prokhorenkova et al. (2018), "CatBoost: Unbiased Boosting with Categorical
Features", arXiv:1706.09516.
"""

import io
import json
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from catboost import CatBoost, Pool
from scipy.special import expit

from recommender.core.arrays import Floats
from recommender.ranking.features import Features, as_matrix
from recommender.ranking.scoring import interest_prior
from recommender.ranking.value import from_value, weighted_sum, with_offset

ACTION_WEIGHTS = {
    "like": 1.0,
    "dislike": -0.5,
    "skip": -0.1,
    "save": 0.3,
    "follow": 0.2,
    "mute": -0.2,
    "report": -0.2,
    "linger": 0.1,
}
RAREST = 0.02
"""A rarer action is weighted as if it were this common, or its noise would decide the order."""


Pools = dict[tuple[str, ...], Pool]


@dataclass(frozen=True)
class Trees:
    """A CatBoost model, and the names of its input features in order."""

    booster: CatBoost
    names: Sequence[str]

    def predict(self, features: Features, pools: Pools | None = None) -> Floats:
        """Trees that read the same features can share `pools`, which take long to make."""
        pools = {} if pools is None else pools
        if (key := tuple(self.names)) not in pools:
            pools[key] = Pool(as_matrix(features, self.names), thread_count=1)
        return self.booster.predict(pools[key], thread_count=1)


@dataclass(frozen=True)
class Head:
    """Predicts the probability of one action. Without trees, that is the base rate."""

    base_rate: float
    trees: Trees | None = None
    slope: float = 0.0
    intercept: float = 0.0

    def probability(self, features: Features, pools: Pools | None = None) -> Floats:
        if self.trees is None:
            return np.full(len(features["post.hours"]), self.base_rate)
        return expit(self.slope * self.trees.predict(features, pools) + self.intercept)


@dataclass(frozen=True)
class GbdtRanker:
    """Scores a post by the weighted sum of the predicted actions' probabilities."""

    heads: Mapping[str, Head]
    trained_until: float
    """The time of its newest example."""
    distilled: Trees | None = None

    @property
    def weights(self) -> dict[str, float]:
        """Each action's worth over its base rate. X's own weights are made for rare dislikes, and
        would put nearly every post of a 👍/👎 feed below zero."""
        return {
            name: ACTION_WEIGHTS[name] / max(head.base_rate, RAREST)
            for name, head in self.heads.items()
        }

    def combined(self, features: Features) -> Floats:
        pools: Pools = {}
        by_action = {name: head.probability(features, pools) for name, head in self.heads.items()}
        return weighted_sum(by_action, self.weights)

    def final(self, features: Features) -> Floats:
        return self._rating(self.combined(features), features)

    def light(self, features: Features) -> Floats:
        estimate = self.distilled.predict if self.distilled else self.combined
        return self._rating(estimate(features), features)

    def _rating(self, combined: Floats, features: Features) -> Floats:
        return from_value(with_offset(combined, self.weights)) + interest_prior(features)

    def to_bytes(self) -> bytes:
        heads = {name: [h.base_rate, h.slope, h.intercept] for name, h in self.heads.items()}
        trees = {name: head.trees for name, head in self.heads.items()} | {"light": self.distilled}
        inputs = {name: list(one.names) for name, one in trees.items() if one}
        buffer = io.BytesIO()
        with ZipFile(buffer, "w", ZIP_DEFLATED) as archive, tempfile.TemporaryDirectory() as folder:
            manifest = {"heads": heads, "inputs": inputs, "trained_until": self.trained_until}
            archive.writestr("model.json", json.dumps(manifest))
            for name, one in trees.items():
                if one:
                    one.booster.save_model(path := Path(folder) / f"{name}.cbm")
                    archive.write(path, path.name)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, artefact: bytes) -> Self:
        with ZipFile(io.BytesIO(artefact)) as archive:
            manifest = json.loads(archive.read("model.json"))
            trees = {
                name: Trees(CatBoost().load_model(blob=archive.read(f"{name}.cbm")), inputs)
                for name, inputs in manifest["inputs"].items()
            }
        heads = {
            name: Head(base_rate, trees.get(name), slope, intercept)
            for name, (base_rate, slope, intercept) in manifest["heads"].items()
        }
        return cls(heads, manifest["trained_until"], trees.get("light"))
