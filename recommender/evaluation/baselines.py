"""Plain rankers to measure against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from recommender.arrays import Floats, Rows, unit
from recommender.encoder import Encoder
from recommender.interests.relevance import InterestModel, Relevance, Scope
from recommender.ranking.request import Request

TAG_BONUS = 3.0


class InterestScore:
    """The first article ranks by nothing else."""

    def score(self, request: Request, rows: Rows, so_far: Floats) -> Floats:
        return request.fit(rows)


class MeanOfLikes:
    def score(self, request: Request, rows: Rows, so_far: Floats) -> Floats:
        raw, ratings = request.catalogue.space.raw, request.reader.ratings
        liked = request.catalogue.rows(post for post, rating in ratings.items() if rating.is_like)
        return raw[rows] @ unit(raw[liked].sum(axis=0))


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
