"""The variants that can be evaluated, by name."""

from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property

from recommender.context.user_models import UserModels, build_user_models
from recommender.core.encoder import Encoder
from recommender.evaluation import baselines
from recommender.evaluation.dataset import EvalDataset
from recommender.evaluation.replay import ProbeFn
from recommender.interests.language_model import LanguageModel
from recommender.interests.variants import InterestVariant
from recommender.pipeline.default import build_pipeline
from recommender.pipeline.policy import FeedPolicy
from recommender.profile.capsules import max_min_start
from recommender.ranking.scoring import HeuristicRanker
from winnow.domain.experiments import Variant

SERVED, UNTRAINED, MAX_MIN = Variant.SERVED.value, Variant.UNTRAINED.value, Variant.MAX_MIN.value
TAGS = "i"

FOR_TYPED_TEXT = (TAGS, *InterestVariant)
FOR_RATINGS = (UNTRAINED, *baselines.PROBES)
NAMES = (SERVED, *FOR_TYPED_TEXT, *FOR_RATINGS, MAX_MIN)

ANY_AGE = timedelta.max


@dataclass(frozen=True)
class EvalVariants:
    """Builds the feed policy or the scoring function that a variant's name stands for."""

    dataset: EvalDataset
    encoder: Encoder
    served_variant: InterestVariant
    language_model: LanguageModel | None

    @cached_property
    def user_models(self) -> UserModels:
        return build_user_models(self.encoder, self.served_variant, self.language_model)

    def label(self, name: str) -> str:
        return f"{name} (oracle)" if name == TAGS and self.dataset.wanted_tags else name

    def policy(self, name: str) -> FeedPolicy:
        """For a catalogue that stands still, so with the age filter and freshness off."""
        pipeline = build_pipeline(HeuristicRanker(timeless=True), ANY_AGE)
        if name in FOR_TYPED_TEXT:
            pipeline = baselines.by_interest_alone()
        return FeedPolicy(name, self._user_models_for(name), pipeline)

    def probe(self, name: str) -> ProbeFn:
        if name in baselines.PROBES:
            return baselines.PROBES[name]
        models = self._user_models_for(name)
        return lambda context, rows: replace(context, user_models=models).prepared().typed.fit(rows)

    def _user_models_for(self, name: str) -> UserModels:
        if name == SERVED:
            return self.user_models
        if name == MAX_MIN:
            return replace(self.user_models, capsule_start=max_min_start)
        variant = InterestVariant.ONE_VECTOR if name == TAGS else InterestVariant(name)
        user_models = build_user_models(self.encoder, variant, self.language_model)
        if name != TAGS:
            return user_models
        with_tags = baselines.TagBonus(user_models.interests, self.encoder, self.dataset.tags)
        return replace(user_models, interests=with_tags)
