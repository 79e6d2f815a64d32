"""What each group of features, and each network, adds to the final ranker."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.context.user_models import Network
from recommender.core.arrays import Floats
from recommender.nn.config import ARGUS_MODES, FROM_SCRATCH, RETRIEVERS, SERVED_NETWORKS
from recommender.ranking.features import GROUPS, Features
from recommender.ranking.scoring import RankingModel
from recommender.training.fit_gbdt import fit_heads
from recommender.training.labels import ActionLabels
from recommender.training.trainer import Trainer, TrainingResult

_ARGUS = [mode + ending for mode in ARGUS_MODES for ending in (FROM_SCRATCH, "")]
ARGUS_VARIANTS = [name for name in _ARGUS if name not in SERVED_NETWORKS]


@dataclass(frozen=True)
class _Alone:
    """Ranks by one network's score and nothing else."""

    network: str
    trained_until: float = -np.inf

    def final(self, features: Features) -> Floats:
        return features[f"{self.network}.score"]

    light = final


@dataclass(frozen=True)
class Ablation:
    """Rankers with a feature group left out or a network put in, and the networks they read."""

    models: dict[str, RankingModel]
    networks: dict[str, Network]

    @classmethod
    def of(cls, trainer: Trainer, training: TrainingResult) -> Self:
        examples, checkpoint = training.examples, training.checkpoint
        assert examples
        labels = ActionLabels(trainer.interactions.events).of(examples)

        def fitted(groups: Collection[str]) -> RankingModel:
            return fit_heads(examples, labels, groups, trainer.seed)

        served = [*GROUPS, *(checkpoint.early.networks if checkpoint else ())]
        # A ranker that the gate refused is no measure of what a group adds.
        models = {} if training.bundle else {"with all": fitted(served)}
        models |= {f"without {group}": fitted(set(served) - {group}) for group in GROUPS}
        if not checkpoint:
            return cls(models, {})

        names = [*_ARGUS, *RETRIEVERS]
        models["no network"] = fitted(GROUPS)
        models |= {f"only {name}": fitted([*GROUPS, name]) for name in names}
        models |= {f"{name} alone": _Alone(name) for name in names}
        return cls(models, trainer.completed(checkpoint.final, names))
