"""From a log to a model that has earned its place. The bot and the evaluation both train here."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from domain.models import Outcome, Trial
from domain.progress import Progress
from recommender.arrays import Rows, best
from recommender.models.boosted import Boosted
from recommender.models.scoring import Untrained
from recommender.ranking.feed import CANDIDATES
from recommender.ranking.request import Request, Understanding
from recommender.state.recording import Recording, Showing, showings, walk
from recommender.training import FEWEST_ANSWERS
from recommender.training.examples import Examples, FeatureTable
from recommender.training.fitting import fit_heads, with_light_ranker
from recommender.training.gate import FEWEST_SITTINGS, concordance, held_out_from, judge
from recommender.training.labels import Labels

MOST_SHOWINGS = 20_000
POOLS = 100
POOL_SIZE = 1000


@dataclass(frozen=True)
class Training:
    trial: Trial
    model: Boosted | None = None
    """Only if it was promoted."""
    examples: Examples | None = None


def train(
    recording: Recording,
    understanding: Understanding,
    incumbent: Boosted | None,
    seed: int,
    progress: Progress,
) -> Training:
    random = np.random.default_rng(seed)
    stops = _sample(showings(recording.events), random)
    count = sum(len(stop.answers) for stop in stops)
    if count < FEWEST_ANSWERS:
        return Training(Trial(Outcome.TOO_LITTLE_DATA, count))
    # Checked before the features, which are the slow part.
    bare = Examples.of(stops, {})
    later = bare.times >= held_out_from(
        bare.times, incumbent.trained_until if incumbent else -np.inf
    )
    sittings = len(concordance(bare.times[later], bare[later])[0]) if later.any() else 0
    if later.all() or sittings < FEWEST_SITTINGS:
        return Training(Trial(Outcome.TOO_LITTLE_DATA, count, sittings))

    examples, pools = _gather(recording, stops, understanding, random, progress)
    labels, earlier, held_out = Labels(recording.events), examples[~later], examples[later]
    with progress("Fitting", 3) as advance:
        challenger = fit_heads(earlier, labels.of(earlier), seed)
        scores = (
            model.final(held_out.features) for model in (challenger, incumbent or Untrained())
        )
        trial = judge(next(scores), next(scores), held_out, count)
        if trial.outcome is not Outcome.PROMOTED:
            advance(3)
            return Training(trial, None, examples)
        advance(1)
        # The recipe has passed, so it may now learn from the newest events too.
        model = fit_heads(examples, labels.of(examples), seed)
        advance(1)
        model = with_light_ranker(model, pools, seed)
        advance(1)
    return Training(trial, model, examples)


def _sample(everything: Sequence[Showing], random: np.random.Generator) -> list[Showing]:
    """Thins out the busiest readers first."""
    _, readers, counts = np.unique(
        [one.reader_id for one in everything], return_inverse=True, return_counts=True
    )
    kept = best(-random.random(len(everything)) * counts[readers], MOST_SHOWINGS)
    return [everything[index] for index in np.sort(kept)]


def _gather(
    recording: Recording,
    stops: Sequence[Showing],
    understanding: Understanding,
    random: np.random.Generator,
    progress: Progress,
) -> tuple[Examples, FeatureTable]:
    shown, pools = FeatureTable(), FeatureTable()
    # Pools come from the later half, when the catalogue is most like what the model will meet.
    pool_stops = set(np.linspace(len(stops) // 2, len(stops) - 1, POOLS).astype(int).tolist())
    with progress("Building features", len(stops)) as advance:
        for index, (state, reader, stop, rows) in enumerate(walk(recording, stops)):
            request = Request(state, reader, stop.time, random, understanding).prepared()
            shown.add(request, rows)
            if index in pool_stops:
                pools.add(request, random.permutation(newest_unseen(request))[:POOL_SIZE])
            advance(1)
    return Examples.of(stops, shown.features()), pools


def newest_unseen(request: Request) -> Rows:
    """A full pool of candidates, whatever the sources would have found."""
    return best(request.catalogue.published, CANDIDATES, request.visible & ~request.seen)
