"""One replay of the log, which collects all that training and its gates need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from recommender.context.context import RankingContext
from recommender.context.user_models import Network, UserModels
from recommender.core.arrays import Rows, top_k
from recommender.pipeline.default import CANDIDATES
from recommender.pipeline.pipeline import Pipeline
from recommender.ranking.features import GROUPS, Features
from recommender.state.interaction_log import Impression, InteractionLog, walk
from recommender.training.examples import Examples, FeatureTable
from recommender.training.retrieval_recall import LaterLikes, Retrieval
from winnow.domain.clock import DAY_SECONDS
from winnow.domain.progress import Progress

POOLS = 100
POOL_SIZE = 1000
RETRIEVALS = 600


@dataclass(frozen=True)
class OutOfSampleNetworks:
    """Networks, and the time from which the log is new to them. Their scores on what they were
    trained on are too good, and a ranker that learned from those would trust them blindly."""

    networks: Mapping[str, Network] = field(default_factory=dict)
    since: float = np.inf


@dataclass(frozen=True)
class TrainingSet:
    """The examples, candidate pools and retrievals that one replay of the log collected."""

    examples: Examples
    """A network's features are NaN where it has seen the answer."""
    incumbent_features: Features
    pools: FeatureTable
    retrievals: list[Retrieval]


def build_examples(
    interactions: InteractionLog,
    impressions: Sequence[Impression],
    user_models: UserModels,
    challenger: OutOfSampleNetworks,
    incumbent: OutOfSampleNetworks,
    sources: Pipeline | None,
    random: np.random.Generator,
    progress: Progress,
) -> TrainingSet:
    """`sources` is a pipeline whose candidate sources are to be measured."""
    plain, pools = FeatureTable(GROUPS), FeatureTable([*GROUPS, *challenger.networks])
    new, old = FeatureTable(challenger.networks), FeatureTable(incumbent.networks)
    times = np.array([impression.time.timestamp() for impression in impressions])
    # Pools come from the later half, when the catalogue is most like what the model will meet.
    first_new = int(np.searchsorted(times, challenger.since)) if challenger.networks else 0
    pool_at = set(np.linspace(max(len(times) // 2, first_new), len(times) - 1, POOLS, dtype=int))
    retrieval_at = _one_per_reader_day(impressions, first_new, random)
    later_likes = LaterLikes(interactions.events)
    retrievals: list[Retrieval] = []
    new_models = replace(user_models, networks=challenger.networks)
    old_models = replace(user_models, networks=incumbent.networks)

    with progress("Building features", len(impressions)) as advance:
        for index, (state, reader, impression, rows) in enumerate(walk(interactions, impressions)):
            context = RankingContext(state, reader, impression.time, random, new_models).prepared()
            plain.add(context, rows)
            if times[index] >= challenger.since:
                new.add(context, rows)
            if times[index] >= incumbent.since:
                old.add(replace(context, user_models=old_models), rows)
            if index in pool_at:
                pools.add(context, random.permutation(newest_unseen(context))[:POOL_SIZE])
            if sources and index in retrieval_at:
                retrievals += filter(None, [later_likes.retrieval(sources, context)])
            advance(1)
    features = {**plain.features(), **new.features(padded_to=len(plain))}
    return TrainingSet(Examples.of(impressions, features), old.features(), pools, retrievals)


def newest_unseen(context: RankingContext) -> Rows:
    """A full pool of candidates, whatever the sources would have found."""
    unseen = context.posts.visible & ~context.posts.seen
    return top_k(context.catalogue.published, CANDIDATES, unseen)


def _one_per_reader_day(
    impressions: Sequence[Impression], first: int, random: np.random.Generator
) -> set[int]:
    """Requests of one reader's day share their later likes, and would count as new evidence."""
    by_reader_day = {
        (impressions[index].reader_id, impressions[index].time.timestamp() // DAY_SECONDS): index
        for index in random.permutation(range(first, len(impressions))).tolist()
    }
    return set(random.permutation(list(by_reader_day.values()))[:RETRIEVALS].tolist())
