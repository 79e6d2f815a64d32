"""Plain rankers to measure against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import Floats, Mask, Rows, l2_normalize
from recommender.core.encoder import Encoder
from recommender.evaluation.replay import ProbeFn
from recommender.interests.relevance import InterestModel, Relevance, SearchScope
from recommender.pipeline.candidates import Candidates
from recommender.pipeline.filters import SeenFilter
from recommender.pipeline.pipeline import Pipeline
from recommender.pipeline.scorers import TopKPerBucket
from recommender.ranking.features import SMOOTHING
from recommender.retrieval.typed_interests import TypedInterests
from recommender.state.engagement import HALF_LIVES, Feedback

TAG_BONUS = 3.0


def mean_of_likes(context: RankingContext, rows: Rows) -> Floats:
    raw, liked = context.catalogue.space.raw, context.catalogue.rows(context.reader.likes)
    return raw[rows] @ l2_normalize(raw[liked].sum(axis=0))


def like_rate(context: RankingContext, rows: Rows, half_life: str) -> Floats:
    """Smoothed towards the rate of all posts."""
    index, now = list(HALF_LIVES).index(half_life), context.now.timestamp()
    counts = context.crowd.engagement.by_post.at(rows, now)[:, index]
    overall = context.crowd.engagement.overall(now)[index]
    usual = (overall[Feedback.LIKE] + 1) / (overall.sum() + len(Feedback))
    return (counts[:, Feedback.LIKE] + SMOOTHING * usual) / (counts.sum(axis=1) + SMOOTHING)


PROBES: dict[str, ProbeFn] = {
    "mean-of-likes": mean_of_likes,
    "like-rate": partial(like_rate, half_life="ever"),
    "like-rate-16h": partial(like_rate, half_life="16h"),
    "like-rate-2h": partial(like_rate, half_life="2h"),
}


class _InterestScore:
    """Scores by the typed interests alone."""

    def values(self, context: RankingContext, rows: Rows) -> Floats:
        return context.typed.fit(rows)


class _Top:
    """Selects the best candidate, with no blending and no diversity."""

    def contenders(self, context: RankingContext, candidates: Candidates) -> Mask:
        return np.ones(len(candidates), bool)

    def choose(self, context: RankingContext, candidates: Candidates) -> int:
        return int(candidates.values.argmax())


def by_interest_alone() -> Pipeline:
    """The feed of the article on interest vectors: the best posts by one score."""
    score, quota = _InterestScore(), 600
    sources, cut = [TypedInterests(quota)], TopKPerBucket(quota)
    return Pipeline([SeenFilter()], sources, score, cut, [], score, [], _Top())


@dataclass(frozen=True)
class TagBonus:
    """The article's I: each interest is mapped to the nearest tag, whose posts get a bonus."""

    baseline: InterestModel
    encoder: Encoder
    tags: Mapping[int, Sequence[str]]

    def prepare(self, phrases: Sequence[str]) -> None:
        self.baseline.prepare(phrases)

    def relevance(self, phrases: Sequence[str], scope: SearchScope) -> list[Relevance]:
        names = sorted({tag for tags in self.tags.values() for tag in tags})
        nearest = (self.encoder.phrases(phrases) @ self.encoder.phrases(names).T).argmax(axis=1)
        wanted = {names[index] for index in nearest}
        post_ids = scope.catalogue.post_ids.tolist()
        is_tagged = np.array([not wanted.isdisjoint(self.tags.get(post, ())) for post in post_ids])
        return [
            replace(one, score=one.score + TAG_BONUS * is_tagged)
            for one in self.baseline.relevance(phrases, scope)
        ]

    def overall(self, scores: Floats) -> Floats:
        return self.baseline.overall(scores)
