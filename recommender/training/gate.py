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


def held_out_from(times: Floats, incumbent_trained_until: float) -> float:
    """The latest quarter, but only what the incumbent has not seen, and at most half of that:
    the challenger needs the other half to know something new."""
    unseen = times[times > incumbent_trained_until]
    if not len(unseen):
        return np.inf
    return max(float(np.quantile(times, 1 - HELD_OUT)), float(np.median(unseen)))


def concordance(scores: Floats, examples: Examples) -> Floats:
    """For each sitting with differing answers, the share of such pairs that are in order."""
    sittings, shares = examples.sittings(), []
    for rows in np.split(
        np.argsort(sittings, kind="stable"), np.cumsum(np.bincount(sittings))[:-1]
    ):
        ratings = RATING[examples.answers[rows]]
        better = ratings[:, None] > ratings
        if better.any():
            shares.append((1 + np.sign(scores[rows, None] - scores[rows])[better].mean()) / 2)
    return np.array(shares)


def judge(challenger: Floats, incumbent: Floats, held_out: Examples, examples: int) -> Trial:
    """A one-sided paired t-test over sittings."""
    new, old = concordance(challenger, held_out), concordance(incumbent, held_out)
    if len(new) < FEWEST_SITTINGS:
        return Trial(Outcome.TOO_LITTLE_DATA, examples, len(new))
    gains = new - old
    margin = float(stdtrit(len(new) - 1, CONFIDENCE) * gains.std(ddof=1) / np.sqrt(len(new)))
    outcome = Outcome.PROMOTED if gains.mean() > margin else Outcome.NOT_BETTER
    return Trial(outcome, examples, len(new), float(new.mean()), float(old.mean()), margin)
