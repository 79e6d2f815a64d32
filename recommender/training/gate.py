"""A new model serves only if it beats the serving one on later events, by more than noise."""

from collections.abc import Iterator

import numpy as np
from scipy.special import stdtrit

from recommender.core.arrays import Floats, Rows
from recommender.state.engagement import RATING
from recommender.training.examples import Examples
from winnow.domain.models import GateOutcome, GateResult

HELD_OUT = 0.25
FEWEST_READER_DAYS = 20
CONFIDENCE = 0.95
MAX_READER_DAY_WEIGHT = 10  # About 40 answers. No single day of one reader may decide.


def held_out_from(times: Floats, incumbent_trained_until: float) -> float:
    """The latest quarter, but only what the incumbent has not seen, and at most half of that:
    the challenger needs the other half to know something new."""
    unseen = times[times > incumbent_trained_until]
    if not len(unseen):
        return np.inf
    return max(float(np.quantile(times, 1 - HELD_OUT)), float(np.median(unseen)))


def ordered_pairs(examples: Examples) -> Iterator[tuple[Rows, Rows, float]]:
    """For each reader-day with differing answers: the better and the worse of each such pair, and
    the day's weight, which is the inverse of its variance by Mann-Whitney, up to a constant."""
    reader_days = examples.reader_days()
    bounds = np.cumsum(np.bincount(reader_days))[:-1]
    for rows in np.split(np.argsort(reader_days, kind="stable"), bounds):
        ratings = RATING[examples.answers[rows]]
        better, worse = np.nonzero(ratings[:, None] > ratings)
        if len(better):
            weight = min(len(better) / (len(rows) + 1), MAX_READER_DAY_WEIGHT)
            yield rows[better], rows[worse], weight


def pairwise_accuracy(scores: Floats, examples: Examples) -> tuple[Floats, Floats]:
    """By reader-day: the share of pairs that are in order, and its weight."""
    found = [
        ((1 + np.sign(scores[better] - scores[worse]).mean()) / 2, weight)
        for better, worse, weight in ordered_pairs(examples)
    ]
    shares, weights = np.array(found).reshape(-1, 2).T
    return shares, weights


def compare_models(
    challenger: Floats, incumbent: Floats, held_out: Examples, examples: int
) -> GateResult:
    """A one-sided paired t-test over reader-days. Unweighted, the many with two or three answers
    would drown a real gain in their noise."""
    new, weights = pairwise_accuracy(challenger, held_out)
    old, _ = pairwise_accuracy(incumbent, held_out)
    return paired_t_test(new, old, weights, examples)


def paired_t_test(
    new: Floats, old: Floats, weights: Floats, examples: int, least_gain: float = 0.0
) -> GateResult:
    if len(new) < FEWEST_READER_DAYS:
        return GateResult(GateOutcome.TOO_LITTLE_DATA, examples, len(new))
    weights = weights / weights.sum()
    gain = weights @ (new - old)
    # Each residual is enlarged by its own pull on the mean, or a few heavy reader-days would pass.
    error = np.linalg.norm(weights * (new - old - gain) / np.sqrt(1 - weights))
    margin = max(float(stdtrit(1 / (weights @ weights) - 1, CONFIDENCE) * error), least_gain)
    outcome = GateOutcome.PROMOTED if gain > margin else GateOutcome.NOT_BETTER
    means = float(weights @ new), float(weights @ old)
    return GateResult(outcome, examples, len(new), *means, margin)
