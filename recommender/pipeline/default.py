"""The feed that the bot serves: every stage, in order."""

from collections.abc import Sequence
from datetime import timedelta

from recommender.pipeline import filters, reranking
from recommender.pipeline.blending import ProportionalBlender
from recommender.pipeline.pipeline import Pipeline
from recommender.pipeline.scorers import FinalRanker, LightRanker, TopKPerBucket
from recommender.ranking.scoring import RankingModel
from recommender.retrieval.exploration import Exploration
from recommender.retrieval.gaussian_process import GaussianProcessRetriever
from recommender.retrieval.in_network import InNetwork
from recommender.retrieval.liked_capsules import LikedCapsules
from recommender.retrieval.neural import NeuralRetriever
from recommender.retrieval.newest import Newest
from recommender.retrieval.sim_clusters import SimClusters
from recommender.retrieval.trending import Trending
from recommender.retrieval.typed_interests import TypedInterests

CANDIDATES = 3000
SHORTLIST = 300
LEARNED_QUOTA = 200


def build_pipeline(
    model: RankingModel, max_age: timedelta, networks: Sequence[str] = ()
) -> Pipeline:
    """`networks` are those that propose candidates. The other quotas shrink to make room."""

    def scaled(quota: int) -> int:
        return quota * (CANDIDATES - LEARNED_QUOTA * len(networks)) // CANDIDATES

    return Pipeline(
        filters=[
            filters.VisibilityFilter(),
            filters.SeenFilter(),
            filters.SeenStoryFilter(),
            filters.MutedSourceFilter(),
            filters.MutedDomainFilter(),
            filters.MutedWordFilter(),
            filters.MutedTopicFilter(),
            filters.LanguageFilter(),
            filters.AdvertFilter(),
            filters.AgeFilter(max_age),
        ],
        # The quotas add up to CANDIDATES.
        retrievers=[
            Exploration(quota=scaled(10)),
            InNetwork(quota=scaled(600)),
            TypedInterests(quota=scaled(900)),
            *(NeuralRetriever(name, LEARNED_QUOTA) for name in networks),
            LikedCapsules(quota=scaled(400)),
            GaussianProcessRetriever(quota=scaled(300)),
            SimClusters(quota=scaled(200)),
            Trending(quota=scaled(200)),
            Newest(quota=scaled(390)),
        ],
        light=LightRanker(model),
        truncator=TopKPerBucket(SHORTLIST),
        late_filters=[filters.NearDuplicateFilter(), filters.VisibilityFilter()],
        final=FinalRanker(model),
        rerankers=[
            reranking.UcbBonus(weight=0.3),
            reranking.SameSourceDecay(),
            reranking.OutOfNetworkPenalty(factor=0.75),
            reranking.DislikedSourcePenalty(factor=0.5),
            reranking.ColdStartBoost(),
        ],
        selector=ProportionalBlender(theta=0.65),
    )
