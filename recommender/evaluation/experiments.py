"""What an experiment's tallies say. The unit is the reader, whose cards are not independent."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from winnow.domain.experiments import Arm, ExperimentMethod, Tally

FEWEST_READERS = 3
"""In each arm, for an interval."""


@dataclass(frozen=True)
class ArmComparison:
    """The like rates of an experiment's two arms, and how far their difference can be trusted."""

    readers: dict[Arm, int]
    like_rates: dict[Arm, float]
    """The mean over readers."""
    margin: float | None
    """Half the 95% interval of the difference."""

    @property
    def difference(self) -> float:
        return self.like_rates[Arm.TREATMENT] - self.like_rates[Arm.CONTROL]

    @property
    def is_clear(self) -> bool:
        return self.margin is not None and abs(self.difference) > self.margin


def compare(tallies: Sequence[Tally], method: ExperimentMethod) -> ArmComparison:
    """Welch's t between the arms' readers; or, for interleaving, the paired t within each."""
    rates = {
        arm: {one.reader_id: one.likes / one.answers for one in tallies if one.arm is arm}
        for arm in Arm
    }
    samples = [list(by_reader.values()) for by_reader in rates.values()]
    if method is ExperimentMethod.INTERLEAVING:
        both = rates[Arm.CONTROL].keys() & rates[Arm.TREATMENT].keys()
        rates = {arm: {reader: rates[arm][reader] for reader in both} for arm in Arm}
        samples = [[rates[Arm.TREATMENT][one] - rates[Arm.CONTROL][one] for one in both]]
    return ArmComparison(
        {arm: len(rates[arm]) for arm in Arm},
        {arm: sum(rates[arm].values()) / max(len(rates[arm]), 1) for arm in Arm},
        _margin(samples),
    )


def _margin(samples: Sequence[Sequence[float]]) -> float | None:
    sizes = np.array(list(map(len, samples)))
    if sizes.min() < FEWEST_READERS:
        return None
    variances = np.array([np.var(sample, ddof=1) for sample in samples]) / sizes
    if np.allclose(variances, 0, atol=1e-20):  # Equal rates may differ by rounding.
        return None
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    return float(stdtrit(freedom, 0.975) * np.sqrt(variances.sum()))
