"""The feed that the bot serves: every stage, in order."""

from recommender.ranking import filters, scorers
from recommender.ranking.pipeline import Pipeline
from recommender.ranking.selectors import FairTurns
from recommender.retrieval.liked_capsules import LikedCapsules
from recommender.retrieval.newest import Newest
from recommender.retrieval.taste import ByTaste
from recommender.retrieval.typed_interests import TypedInterests


def build_feed(*, timeless: bool = False) -> Pipeline:
    """`timeless` ignores the age of posts, for measuring relevance alone."""
    return Pipeline(
        filters=[
            filters.OthersPrivateSources(),
            filters.AlreadyShown(),
            filters.Retellings(),
            filters.MutedWords(),
            filters.MutedTopics(),
        ],
        sources=[
            TypedInterests(quota=600),
            LikedCapsules(quota=300),
            ByTaste(quota=300),
            Newest(quota=300),
        ],
        scorers=[
            scorers.InterestFit(),
            scorers.RatedTaste(),
            scorers.Freshness(weight=0 if timeless else 0.15),
            scorers.Curiosity(weight=0.3),
        ],
        selector=FairTurns(),
    )
