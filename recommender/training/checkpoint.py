from collections.abc import Mapping
from dataclasses import dataclass

from recommender.nn.network_set import NetworkSet
from winnow.domain.models import Admission


@dataclass(frozen=True)
class NetworkCheckpoint:
    """One training of the networks. Rankers are trained on top of it until the next."""

    admissions: Mapping[str, Admission]
    cut: float
    early: NetworkSet
    """Those admitted as features, trained before `cut`. Rankers learn from their later scores."""
    final: NetworkSet
    """All that were admitted, trained again on the whole log. These serve."""
