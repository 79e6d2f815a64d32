from collections.abc import Mapping
from dataclasses import dataclass

from domain.models import Admission
from recommender.networks.ensemble import Ensemble


@dataclass(frozen=True)
class Generation:
    """One training of the networks. Rankers are trained on top of it until the next."""

    admissions: Mapping[str, Admission]
    cut: float
    early: Ensemble
    """Those admitted as features, trained before `cut`. Rankers learn from their later scores."""
    final: Ensemble
    """All that were admitted, trained again on the whole log. These serve."""
