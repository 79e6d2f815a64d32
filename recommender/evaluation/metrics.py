import numpy as np

from recommender.core.arrays import Floats, Mask

DEPTH = 10


def auc(scores: Floats, relevant: Mask) -> float:
    """How often a relevant post outscores an irrelevant one. A tie counts a half."""
    others = np.sort(scores[~relevant])
    below = np.searchsorted(others, scores[relevant], "left")
    not_above = np.searchsorted(others, scores[relevant], "right")
    return float((below + not_above).mean() / (2 * len(others)))


def top_of_list(hits: Mask, relevant_count: int) -> dict[str, float]:
    """P@10, NDCG@10 and MRR of a ranked list. The ideal list holds all relevant posts, and not
    just the ones that were found."""
    top = hits[:DEPTH]
    discounts = 1 / np.log2(np.arange(DEPTH) + 2)
    return {
        f"P@{DEPTH}": float(top.mean()) if len(top) else 0.0,
        f"NDCG@{DEPTH}": float(top @ discounts[: len(top)] / discounts[:relevant_count].sum()),
        "MRR": float(1 / (hits.argmax() + 1)) if hits.any() else 0.0,
    }
