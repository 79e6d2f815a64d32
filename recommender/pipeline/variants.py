"""The rankings that an experiment may try against the one that serves."""

from dataclasses import replace
from datetime import timedelta

from recommender.context.user_models import UserModels
from recommender.core.encoder import Encoder
from recommender.interests.prf import MultiVectorPrf
from recommender.pipeline.blending import ProportionalBlender
from recommender.pipeline.model_bundle import ModelBundle
from recommender.pipeline.policy import FeedPolicy
from recommender.profile.capsules import max_min_start
from winnow.domain.experiments import Variant


def build_policy(
    variant: Variant,
    name: str,
    bundle: ModelBundle,
    encoder: Encoder,
    user_models: UserModels,
    max_age: timedelta,
) -> FeedPolicy:
    match variant:
        case Variant.SERVED:
            return bundle.policy(name, user_models, max_age)
        case Variant.UNTRAINED:
            return ModelBundle().policy(variant, user_models, max_age)
        case Variant.A_J:
            interests = MultiVectorPrf(encoder, user_models.search, True, with_feedback=True)
            return bundle.policy(name, replace(user_models, interests=interests), max_age)
        case Variant.MAX_MIN:
            return bundle.policy(name, replace(user_models, capsule_start=max_min_start), max_age)
        case Variant.FRESH:
            return bundle.policy(name, user_models, max_age / 4)
        case Variant.FOCUSED:
            policy = bundle.policy(name, user_models, max_age)
            return replace(
                policy, pipeline=replace(policy.pipeline, selector=ProportionalBlender(theta=0.95))
            )
