"""Simulates /experiment: how often equal variants are called different, and how many readers
each method needs to find a real gain. Arms and verdicts come from the product's own code.

    python -m benchmarks.quality.experiments

Readers differ in how much they like, in how much they read, and in what the variant does for
them. A card's fate does not depend on the cards before it, which flatters interleaving.
"""

from datetime import UTC, datetime

import numpy as np
from tabulate import tabulate

from recommender.evaluation.experiments import compare
from winnow.domain.experiments import Arm, Experiment, ExperimentMethod, Tally, Variant

MEAN_LIKE_RATE, LIKE_RATE_SPREAD = 0.4, 0.2
MEDIAN_ANSWERS, ANSWERS_SPREAD = 30, 1.0
"""Of one reader during the experiment. Log-normal: one in ten gives under 9, and one over 100."""
AUDIENCES = (10, 20, 50, 200)
GAINS = (0.05, 0.02)
POWER = 0.8
RUNS, RUNS_FOR_POWER = 4000, 700
POOL = 12_000
"""Readers whose cards are dealt once. Each run draws its audience from them."""


class Simulation:
    def __init__(self, method: ExperimentMethod, pool: int = POOL, seed: int = 0) -> None:
        self._method, self._random = method, np.random.default_rng(seed)
        experiment = Experiment(seed, Variant.SERVED, method, 100, datetime.now(UTC), None)
        counts = self._random.lognormal(np.log(MEDIAN_ANSWERS), ANSWERS_SPREAD, pool)
        dealt = [
            [experiment.arm(reader, card) for card in range(count)]
            for reader, count in enumerate(np.ceil(counts).astype(int))
        ]
        self._answers = np.array([[arms.count(arm) for arm in Arm] for arms in dealt])

    def verdicts(self, readers: int, gain: float, runs: int) -> tuple[float, float]:
        """The shares of runs in which the variant is called better, and worse."""
        found = [compare(self._tallies(readers, gain), self._method) for _ in range(runs)]
        clear = np.array([one.difference for one in found if one.is_clear])
        return (clear > 0).sum() / runs, (clear < 0).sum() / runs

    def readers_needed(self, gain: float) -> int:
        """To within about a tenth."""

        def suffices(readers: float) -> bool:
            return self.verdicts(round(readers), gain, RUNS_FOR_POWER)[0] >= POWER

        enough = 16.0
        while not suffices(enough):
            enough *= 2
        for step in (2**0.5, 2**0.25, 2**0.125):
            if suffices(enough / step):
                enough /= step
        return int(float(f"{enough:.2g}"))

    def _tallies(self, readers: int, gain: float) -> list[Tally]:
        random = self._random
        answers = self._answers[random.integers(len(self._answers), size=readers)]
        weight = MEAN_LIKE_RATE * (1 - MEAN_LIKE_RATE) / LIKE_RATE_SPREAD**2 - 1
        usual = random.beta(weight * MEAN_LIKE_RATE, weight * (1 - MEAN_LIKE_RATE), readers)
        # The gain varies by as much as its mean, so one reader in six is worse off.
        changed = np.clip(usual + random.normal(gain, gain, readers), 0, 1)
        likes = random.binomial(answers, np.column_stack([usual, changed]))
        return [
            Tally(reader, arm, count, liked)
            for arm, counts, likeds in zip(Arm, answers.T.tolist(), likes.T.tolist(), strict=True)
            for reader, (count, liked) in enumerate(zip(counts, likeds, strict=True))
            if count
        ]


def main() -> None:
    simulations = {method: Simulation(method) for method in ExperimentMethod}
    print(
        f"Readers like {MEAN_LIKE_RATE:.0%} ± {LIKE_RATE_SPREAD:.0%} of cards, and the median one "
        f"answers {MEDIAN_ANSWERS}.\n\nEqual variants called different, in {RUNS:,} runs:"
    )
    rows = [
        [method, *(f"{sum(one.verdicts(size, 0, RUNS)):.1%}" for size in AUDIENCES)]
        for method, one in simulations.items()
    ]
    print(tabulate(rows, ["readers", *AUDIENCES]))
    print(f"\nReaders needed to find a gain {POWER:.0%} of the time:")
    rows = [[method, *map(one.readers_needed, GAINS)] for method, one in simulations.items()]
    print(tabulate(rows, ["gain in like rate", *(f"{100 * gain:.0f} points" for gain in GAINS)]))


if __name__ == "__main__":
    main()
