"""The variants that can be evaluated, by name."""

from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property

from recommender.encoder import Encoder
from recommender.evaluation import baselines
from recommender.evaluation.replay import Probe
from recommender.evaluation.subject import Subject
from recommender.interests.language_model import LanguageModel
from recommender.interests.variants import InterestVariant
from recommender.models.capsules import max_min_start
from recommender.models.scoring import Untrained
from recommender.ranking.assembly import build_understanding
from recommender.ranking.feed import build_feed
from recommender.ranking.ranker import Ranker
from recommender.ranking.request import Understanding

SERVED = "served"
UNTRAINED = "untrained"
TAGS = "i"
MAX_MIN = "max-min"

FOR_TYPED_TEXT = (TAGS, *InterestVariant)
FOR_RATINGS = (UNTRAINED, *baselines.PROBES)
NAMES = (SERVED, *FOR_TYPED_TEXT, *FOR_RATINGS, MAX_MIN)

ANY_AGE = timedelta.max


@dataclass(frozen=True)
class Contenders:
    subject: Subject
    encoder: Encoder
    served_variant: InterestVariant
    language_model: LanguageModel | None

    @cached_property
    def understanding(self) -> Understanding:
        return build_understanding(self.encoder, self.served_variant, self.language_model)

    def label(self, name: str) -> str:
        return f"{name} (oracle)" if name == TAGS and self.subject.wanted_tags else name

    def ranker(self, name: str) -> Ranker:
        """For a catalogue that stands still, so with the age filter and freshness off."""
        feed = build_feed(Untrained(timeless=True), ANY_AGE)
        if name == SERVED:
            return Ranker(name, self.understanding, feed)
        if name == MAX_MIN:
            return Ranker(name, replace(self.understanding, capsule_start=max_min_start), feed)
        return Ranker(name, self._reading(name), baselines.by_interest_alone())

    def probe(self, name: str) -> Probe:
        if name in baselines.PROBES:
            return baselines.PROBES[name]
        reading = self._reading(name)
        return lambda request, rows: replace(request, understanding=reading).prepared().fit(rows)

    def _reading(self, name: str) -> Understanding:
        variant = InterestVariant.ONE_VECTOR if name == TAGS else InterestVariant(name)
        understanding = build_understanding(self.encoder, variant, self.language_model)
        if name != TAGS:
            return understanding
        with_tags = baselines.TagBonus(understanding.interests, self.encoder, self.subject.tags)
        return replace(understanding, interests=with_tags)
