"""The rankings that an experiment may try against the one that serves."""

from dataclasses import dataclass, replace
from datetime import timedelta

from domain.cards import Pick
from domain.experiments import Variant
from recommender.encoder import Encoder
from recommender.interests.article import ArticleVectors
from recommender.models.capsules import max_min_start
from recommender.models.stack import Stack
from recommender.ranking.ranker import Ranker
from recommender.ranking.request import Request, Understanding
from recommender.ranking.selectors import FairTurns


@dataclass(frozen=True)
class _WithFallback(Ranker):
    """Or the feed would end for the readers of an experiment while there are posts to read."""

    fallback: Ranker

    def pick(self, request: Request) -> Pick | None:
        return super().pick(replace(request)) or self.fallback.pick(request)


def build_ranker(
    variant: Variant,
    name: str,
    stack: Stack,
    encoder: Encoder,
    understanding: Understanding,
    max_age: timedelta,
) -> Ranker:
    match variant:
        case Variant.SERVED:
            return stack.ranker(name, understanding, max_age)
        case Variant.UNTRAINED:
            return Stack().ranker(variant, understanding, max_age)
        case Variant.A_J:
            interests = ArticleVectors(encoder, understanding.search, True, with_feedback=True)
            return stack.ranker(name, replace(understanding, interests=interests), max_age)
        case Variant.MAX_MIN:
            return stack.ranker(name, replace(understanding, capsule_start=max_min_start), max_age)
        case Variant.FRESH:
            fresh = stack.ranker(name, understanding, max_age / 4)
            usual = stack.ranker(name, understanding, max_age)
            return _WithFallback(name, fresh.understanding, fresh.pipeline, usual)
        case Variant.FOCUSED:
            ranker = stack.ranker(name, understanding, max_age)
            return replace(
                ranker, pipeline=replace(ranker.pipeline, selector=FairTurns(theta=0.95))
            )
