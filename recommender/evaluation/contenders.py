"""The variants that can be evaluated, by name."""

from dataclasses import dataclass, replace
from functools import cached_property

from recommender.encoder import Encoder
from recommender.evaluation.baselines import InterestScore, MeanOfLikes, TagBonus
from recommender.evaluation.subject import Subject
from recommender.interests.language_model import LanguageModel
from recommender.interests.variants import InterestVariant
from recommender.models.capsules import max_min_start
from recommender.ranking.assembly import build_understanding
from recommender.ranking.feed import build_feed
from recommender.ranking.pipeline import Pipeline, Scorer
from recommender.ranking.ranker import Ranker
from recommender.ranking.request import Understanding
from recommender.ranking.selectors import TopScores
from recommender.retrieval.typed_interests import TypedInterests

SERVED = "served"
TAGS = "i"
MAX_MIN = "max-min"
MEAN_OF_LIKES = "mean-of-likes"

FOR_TYPED_TEXT = (TAGS, *InterestVariant)
FOR_RATINGS = (MEAN_OF_LIKES,)
NAMES = (SERVED, *FOR_TYPED_TEXT, *FOR_RATINGS, MAX_MIN)


@dataclass(frozen=True)
class Contenders:
    subject: Subject
    encoder: Encoder
    served_variant: InterestVariant
    language_model: LanguageModel | None

    def label(self, name: str) -> str:
        return f"{name} (oracle)" if name == TAGS and self.subject.wanted_tags else name

    def ranker(self, name: str, *, timeless: bool) -> Ranker:
        feed = build_feed(timeless=timeless)
        if name == SERVED:
            return Ranker(name, self._served, feed)
        if name == MAX_MIN:
            return Ranker(name, replace(self._served, capsule_start=max_min_start), feed)
        if name == MEAN_OF_LIKES:
            return Ranker(name, self._served, _plain(MeanOfLikes()))
        variant = InterestVariant.ONE_VECTOR if name == TAGS else InterestVariant(name)
        understanding = build_understanding(self.encoder, variant, self.language_model)
        if name == TAGS:
            with_tags = TagBonus(understanding.interests, self.encoder, self.subject.tags)
            understanding = replace(understanding, interests=with_tags)
        return Ranker(name, understanding, _plain(InterestScore()))

    @cached_property
    def _served(self) -> Understanding:
        return build_understanding(self.encoder, self.served_variant, self.language_model)


def _plain(scorer: Scorer) -> Pipeline:
    """One score and the best posts by it."""
    return Pipeline([], [TypedInterests(quota=600)], [scorer], TopScores())
