"""A new model serves only if it beats the serving one on later events, by more than noise."""

import numpy as np
from scipy.special import stdtrit

from domain.models import Outcome, Trial
from recommender.arrays import Floats
from recommender.state.engagement import RATING
from recommender.training.examples import Examples

HELD_OUT = 0.25
FEWEST_SITTINGS = 20
CONFIDENCE = 0.95
HEAVIEST_SITTING = 10  # About 40 answers. No single day of one reader may decide.


def held_out_from(times: Floats, incumbent_trained_until: float) -> float:
    """The latest quarter, but only what the incumbent has not seen, and at most half of that:
    the challenger needs the other half to know something new."""
    unseen = times[times > incumbent_trained_until]
    if not len(unseen):
        return np.inf
    return max(float(np.quantile(times, 1 - HELD_OUT)), float(np.median(unseen)))


def concordance(scores: Floats, examples: Examples) -> tuple[Floats, Floats]:
    """For each sitting with differing answers: the share of such pairs that are in order, and the
    inverse of that share's variance by Mann-Whitney, up to a constant."""
    sittings, shares, weights = examples.sittings(), [], []
    bounds = np.cumsum(np.bincount(sittings))[:-1]
    for rows in np.split(np.argsort(sittings, kind="stable"), bounds):
        ratings = RATING[examples.answers[rows]]
        better = ratings[:, None] > ratings
        if better.any():
            shares.append((1 + np.sign(scores[rows, None] - scores[rows])[better].mean()) / 2)
            weights.append(min(better.sum() / (len(rows) + 1), HEAVIEST_SITTING))
    return np.array(shares), np.array(weights)


def judge(challenger: Floats, incumbent: Floats, held_out: Examples, examples: int) -> Trial:
    """A one-sided paired t-test over sittings. Unweighted, the many with two or three answers
    would drown a real gain in their noise."""
    (new, weights), (old, _) = concordance(challenger, held_out), concordance(incumbent, held_out)
    if len(new) < FEWEST_SITTINGS:
        return Trial(Outcome.TOO_LITTLE_DATA, examples, len(new))
    weights = weights / weights.sum()
    gain = weights @ (new - old)
    # Each residual is enlarged by its own pull on the mean, or a few heavy sittings would pass.
    error = np.linalg.norm(weights * (new - old - gain) / np.sqrt(1 - weights))
    margin = float(stdtrit(1 / (weights @ weights) - 1, CONFIDENCE) * error)
    outcome = Outcome.PROMOTED if gain > margin else Outcome.NOT_BETTER
    return Trial(outcome, examples, len(new), float(weights @ new), float(weights @ old), margin)
