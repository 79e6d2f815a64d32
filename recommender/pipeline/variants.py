"""The rankings that an experiment may try against the one that serves."""

from dataclasses import dataclass, replace
from datetime import timedelta

from recommender.context.context import RankingContext
from recommender.context.user_models import UserModels
from recommender.core.encoder import Encoder
from recommender.interests.prf import MultiVectorPrf
from recommender.pipeline.blending import ProportionalBlender
from recommender.pipeline.model_bundle import ModelBundle
from recommender.pipeline.policy import FeedPolicy
from recommender.profile.capsules import max_min_start
from winnow.domain.cards import Recommendation
from winnow.domain.experiments import Variant


@dataclass(frozen=True)
class _WithFallback(FeedPolicy):
    """Or the feed would end for the readers of an experiment while there are posts to read."""

    fallback: FeedPolicy

    def pick(self, context: RankingContext) -> Recommendation | None:
        return super().pick(replace(context)) or self.fallback.pick(context)


def build_policy(
    variant: Variant,
    name: str,
    stack: ModelBundle,
    encoder: Encoder,
    user_models: UserModels,
    max_age: timedelta,
) -> FeedPolicy:
    match variant:
        case Variant.SERVED:
            return stack.ranker(name, user_models, max_age)
        case Variant.UNTRAINED:
            return ModelBundle().ranker(variant, user_models, max_age)
        case Variant.A_J:
            interests = MultiVectorPrf(encoder, user_models.search, True, with_feedback=True)
            return stack.ranker(name, replace(user_models, interests=interests), max_age)
        case Variant.MAX_MIN:
            return stack.ranker(name, replace(user_models, capsule_start=max_min_start), max_age)
        case Variant.FRESH:
            fresh = stack.ranker(name, user_models, max_age / 4)
            usual = stack.ranker(name, user_models, max_age)
            return _WithFallback(name, fresh.user_models, fresh.pipeline, usual)
        case Variant.FOCUSED:
            ranker = stack.ranker(name, user_models, max_age)
            return replace(
                ranker, pipeline=replace(ranker.pipeline, selector=ProportionalBlender(theta=0.95))
            )
