import numpy as np

from recommender.core.arrays import EPSILON, Floats


def greedy_dpp(
    values: Floats, vectors: Floats, pinned: Floats, count: int, theta: float
) -> list[int]:
    """Greedy MAP of a determinantal point process by incremental Cholesky, in pick order.

    The kernel is qᵢ·qⱼ·cos(i, j), with q = exp(α·value / best value) and α = θ / 2(1 − θ). The
    `pinned` vectors count as picked already. Their quality cancels out, so they need no value.
    """
    alpha = theta / (2 * (1 - theta))
    squared_quality = np.exp(2 * alpha * values / values.max())
    everything = np.vstack([vectors, pinned]).astype(np.float64)
    unexplained = np.ones(len(everything))
    factor = np.empty((0, len(everything)))

    def take(index: int) -> None:
        nonlocal factor, unexplained
        if unexplained[index] > EPSILON:
            line = everything @ everything[index] - factor[:, index] @ factor
            line /= np.sqrt(unexplained[index])
            factor, unexplained = np.vstack([factor, line]), unexplained - line**2
        unexplained[index] = 0

    for index in range(len(values), len(everything)):
        take(index)
    picks: list[int] = []
    while len(picks) < count:
        gains = squared_quality * unexplained[: len(values)]
        if gains.max() <= EPSILON:
            break
        picks.append(int(gains.argmax()))
        take(picks[-1])
    return picks
