"""Plain rankers to measure against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from recommender.arrays import Floats, Mask, Rows, unit
from recommender.encoder import Encoder
from recommender.evaluation.replay import Probe
from recommender.interests.relevance import InterestModel, Relevance, Scope
from recommender.ranking.candidates import Candidates
from recommender.ranking.features import SMOOTHING
from recommender.ranking.filters import AlreadyShown
from recommender.ranking.pipeline import Pipeline
from recommender.ranking.request import Request
from recommender.ranking.scorers import BestOfEachLane
from recommender.retrieval.typed_interests import TypedInterests
from recommender.state.engagement import HALF_LIVES, Answer

TAG_BONUS = 3.0


def mean_of_likes(request: Request, rows: Rows) -> Floats:
    raw, liked = request.catalogue.space.raw, request.catalogue.rows(request.reader.likes)
    return raw[rows] @ unit(raw[liked].sum(axis=0))


def like_rate(request: Request, rows: Rows, half_life: str) -> Floats:
    """Smoothed towards the rate of all posts."""
    index, now = list(HALF_LIVES).index(half_life), request.now.timestamp()
    counts = request.state.engagement.by_post.at(rows, now)[:, index]
    overall = request.state.engagement.overall(now)[index]
    usual = (overall[Answer.LIKE] + 1) / (overall.sum() + len(Answer))
    return (counts[:, Answer.LIKE] + SMOOTHING * usual) / (counts.sum(axis=1) + SMOOTHING)


PROBES: dict[str, Probe] = {
    "mean-of-likes": mean_of_likes,
    "like-rate": partial(like_rate, half_life="ever"),
    "like-rate-16h": partial(like_rate, half_life="16h"),
    "like-rate-2h": partial(like_rate, half_life="2h"),
}


class _InterestScore:
    def values(self, request: Request, rows: Rows) -> Floats:
        return request.fit(rows)


class _Top:
    def contenders(self, request: Request, candidates: Candidates) -> Mask:
        return np.ones(len(candidates), bool)

    def choose(self, request: Request, candidates: Candidates) -> int:
        return int(candidates.values.argmax())


def by_interest_alone() -> Pipeline:
    """The first article's feed: the best posts by one score."""
    score, quota = _InterestScore(), 600
    return Pipeline(
        [AlreadyShown()],
        [TypedInterests(quota)],
        score,
        BestOfEachLane(quota),
        [],
        score,
        [],
        _Top(),
    )


@dataclass(frozen=True)
class TagBonus:
    """The article's I: each interest is mapped to the nearest tag, whose posts get a bonus."""

    baseline: InterestModel
    encoder: Encoder
    tags: Mapping[int, Sequence[str]]

    def prepare(self, phrases: Sequence[str]) -> None:
        self.baseline.prepare(phrases)

    def relevance(self, phrases: Sequence[str], scope: Scope) -> list[Relevance]:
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
