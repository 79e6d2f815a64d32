"""The feed that the bot serves: every stage, in order."""

from datetime import timedelta

from recommender.models.scoring import Model
from recommender.ranking import filters, slate
from recommender.ranking.pipeline import Pipeline
from recommender.ranking.scorers import BestOfEachLane, FinalRanker, LightRanker
from recommender.ranking.selectors import FairTurns
from recommender.retrieval.exploration import Exploration
from recommender.retrieval.in_network import InNetwork
from recommender.retrieval.liked_capsules import LikedCapsules
from recommender.retrieval.newest import Newest
from recommender.retrieval.sim_clusters import SimClusters
from recommender.retrieval.taste import ByTaste
from recommender.retrieval.trending import Trending
from recommender.retrieval.typed_interests import TypedInterests

CANDIDATES = 3000
SHORTLIST = 300


def build_feed(model: Model, max_age: timedelta) -> Pipeline:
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
            Exploration(quota=10),
            InNetwork(quota=600),
            TypedInterests(quota=900),
            LikedCapsules(quota=400),
            ByTaste(quota=300),
            SimClusters(quota=200),
            Trending(quota=200),
            Newest(quota=390),
        ],
        light=LightRanker(model),
        cut=BestOfEachLane(SHORTLIST),
        late_filters=[filters.LikeARecentCard(), filters.OthersPrivateSources()],
        final=FinalRanker(model),
        slate=[
            slate.Curiosity(weight=0.3),
            slate.SameSourceDecay(),
            slate.OutOfNetwork(factor=0.75),
            slate.LittleSeenBoost(),
        ],
        selector=FairTurns(theta=0.65),
    )
