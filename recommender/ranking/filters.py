import numpy as np

from recommender.arrays import Mask
from recommender.ranking.request import Request


class OthersPrivateSources:
    reason = "private"

    def rejects(self, request: Request, remaining: Mask) -> Mask:
        return ~request.visible


class AlreadyShown:
    reason = "shown"

    def rejects(self, request: Request, remaining: Mask) -> Mask:
        return request.seen


class Retellings:
    reason = "retelling"

    def rejects(self, request: Request, remaining: Mask) -> Mask:
        stories = request.catalogue.stories
        return np.isin(stories, stories[request.seen])


class MutedWords:
    reason = "muted_word"

    def rejects(self, request: Request, remaining: Mask) -> Mask:
        return _any_of([exclusion.by_word for exclusion in request.exclusions], remaining)


class MutedTopics:
    reason = "muted_topic"

    def rejects(self, request: Request, remaining: Mask) -> Mask:
        return _any_of([exclusion.by_meaning for exclusion in request.exclusions], remaining)


def _any_of(masks: list[Mask], like: Mask) -> Mask:
    return np.any([np.zeros_like(like), *masks], axis=0)
