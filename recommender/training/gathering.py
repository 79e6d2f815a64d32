"""One walk through the log, which collects all that training and its gates need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from domain.clock import DAY_SECONDS
from domain.progress import Progress
from recommender.arrays import Rows, best
from recommender.ranking.features import GROUPS, Features
from recommender.ranking.feed import CANDIDATES
from recommender.ranking.pipeline import Pipeline
from recommender.ranking.request import Network, Request, Understanding
from recommender.state.recording import Recording, Showing, walk
from recommender.training.examples import Examples, FeatureTable
from recommender.training.retrievals import LaterLikes, Retrieval

POOLS = 100
POOL_SIZE = 1000
RETRIEVALS = 600


@dataclass(frozen=True)
class Unseen:
    """Networks, and the time from which the log is new to them. Their scores on what they were
    trained on are too good, and a ranker that learned from those would trust them blindly."""

    networks: Mapping[str, Network] = field(default_factory=dict)
    since: float = np.inf


@dataclass(frozen=True)
class Gathered:
    examples: Examples
    """A network's features are NaN where it has seen the answer."""
    incumbent_features: Features
    pools: FeatureTable
    retrievals: list[Retrieval]


def gather(
    recording: Recording,
    stops: Sequence[Showing],
    understanding: Understanding,
    challenger: Unseen,
    incumbent: Unseen,
    sources: Pipeline | None,
    random: np.random.Generator,
    progress: Progress,
) -> Gathered:
    """`sources` is a feed whose candidate sources are to be judged."""
    plain, pools = FeatureTable(GROUPS), FeatureTable([*GROUPS, *challenger.networks])
    new, old = FeatureTable(challenger.networks), FeatureTable(incumbent.networks)
    times = np.array([stop.time.timestamp() for stop in stops])
    # Pools come from the later half, when the catalogue is most like what the model will meet.
    first_new = int(np.searchsorted(times, challenger.since)) if challenger.networks else 0
    pool_stops = set(np.linspace(max(len(stops) // 2, first_new), len(stops) - 1, POOLS, dtype=int))
    retrieval_stops = _one_a_sitting(stops, first_new, random)
    later_likes = LaterLikes(recording.events)
    retrievals: list[Retrieval] = []
    informed = replace(understanding, networks=challenger.networks)
    serving = replace(understanding, networks=incumbent.networks)

    with progress("Building features", len(stops)) as advance:
        for index, (state, reader, stop, rows) in enumerate(walk(recording, stops)):
            request = Request(state, reader, stop.time, random, informed).prepared()
            plain.add(request, rows)
            if times[index] >= challenger.since:
                new.add(request, rows)
            if times[index] >= incumbent.since:
                old.add(replace(request, understanding=serving), rows)
            if index in pool_stops:
                pools.add(request, random.permutation(newest_unseen(request))[:POOL_SIZE])
            if sources and index in retrieval_stops:
                retrievals += filter(None, [later_likes.retrieval(sources, request)])
            advance(1)
    features = {**plain.features(), **new.features(padded_to=len(plain))}
    return Gathered(Examples.of(stops, features), old.features(), pools, retrievals)


def newest_unseen(request: Request) -> Rows:
    """A full pool of candidates, whatever the sources would have found."""
    return best(request.catalogue.published, CANDIDATES, request.visible & ~request.seen)


def _one_a_sitting(stops: Sequence[Showing], first: int, random: np.random.Generator) -> set[int]:
    """Requests of one reader's day share their later likes, and would count as new evidence."""
    by_sitting = {
        (stops[index].reader_id, stops[index].time.timestamp() // DAY_SECONDS): index
        for index in random.permutation(range(first, len(stops))).tolist()
    }
    return set(random.permutation(list(by_sitting.values()))[:RETRIEVALS].tolist())
