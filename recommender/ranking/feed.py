"""The feed that the bot serves: every stage, in order."""

from collections.abc import Sequence
from datetime import timedelta

from recommender.models.scoring import Model
from recommender.ranking import filters, slate
from recommender.ranking.pipeline import Pipeline
from recommender.ranking.scorers import BestOfEachLane, FinalRanker, LightRanker
from recommender.ranking.selectors import FairTurns
from recommender.retrieval.exploration import Exploration
from recommender.retrieval.in_network import InNetwork
from recommender.retrieval.learned import Learned
from recommender.retrieval.liked_capsules import LikedCapsules
from recommender.retrieval.newest import Newest
from recommender.retrieval.sim_clusters import SimClusters
from recommender.retrieval.taste import ByTaste
from recommender.retrieval.trending import Trending
from recommender.retrieval.typed_interests import TypedInterests

CANDIDATES = 3000
SHORTLIST = 300
LEARNED_QUOTA = 200


def build_feed(model: Model, max_age: timedelta, networks: Sequence[str] = ()) -> Pipeline:
    """`networks` are those that propose candidates. The other sources shrink to make room."""

    def scaled(quota: int) -> int:
        return quota * (CANDIDATES - LEARNED_QUOTA * len(networks)) // CANDIDATES

    return Pipeline(
        filters=[
            filters.OthersPrivateSources(),
            filters.AlreadyShown(),
            filters.ToldStories(),
            filters.MutedSources(),
            filters.MutedDomains(),
            filters.MutedWords(),
            filters.MutedTopics(),
            filters.UnreadLanguages(),
            filters.MarkedAdverts(),
            filters.TooOld(max_age),
        ],
        # The quotas add up to CANDIDATES.
        sources=[
            Exploration(quota=scaled(10)),
            InNetwork(quota=scaled(600)),
            TypedInterests(quota=scaled(900)),
            *(Learned(name, LEARNED_QUOTA) for name in networks),
            LikedCapsules(quota=scaled(400)),
            ByTaste(quota=scaled(300)),
            SimClusters(quota=scaled(200)),
            Trending(quota=scaled(200)),
            Newest(quota=scaled(390)),
        ],
        light=LightRanker(model),
        cut=BestOfEachLane(SHORTLIST),
        late_filters=[filters.LikeARecentCard(), filters.OthersPrivateSources()],
        final=FinalRanker(model),
        slate=[
            slate.Curiosity(weight=0.3),
            slate.SameSourceDecay(),
            slate.OutOfNetwork(factor=0.75),
            slate.BlamedSources(factor=0.5),
            slate.LittleSeenBoost(),
        ],
        selector=FairTurns(theta=0.65),
    )
