from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from domain.verdicts import Stage
from recommender.arrays import Mask, best
from recommender.intake.stories import retellings
from recommender.ranking.request import Request

ENOUGH_POSTS = 500
ENOUGH_OF_A_KIND = 20
CARDS_COMPARED = 100


class OthersPrivateSources:
    stage = Stage.UNKNOWN

    def rejects(self, request: Request, remaining: Mask) -> Mask:
        return ~request.visible


class AlreadyShown:
    stage = Stage.SHOWN

    def rejects(self, request: Request, remaining: Mask) -> Mask:
        return request.seen


class ToldStories:
    stage = Stage.RETELLING

    def rejects(self, request: Request, remaining: Mask) -> Mask:
        stories = request.catalogue.stories
        return np.isin(stories, stories[request.seen])


class LikeARecentCard:
    """Retellings that clustering put in another story. Too costly for the whole catalogue."""

    stage = Stage.RETELLING

    def rejects(self, request: Request, remaining: Mask) -> Mask:
        rows, shown = np.flatnonzero(remaining), request.last_cards(CARDS_COMPARED)
        return request.mask(rows[retellings(request.catalogue, rows, shown)])


class MutedSources:
    stage = Stage.MUTED_SOURCE

    def rejects(self, request: Request, remaining: Mask) -> Mask:
        return request.from_sources(request.reader.preferences.muted_sources)


class MutedDomains:
    stage = Stage.MUTED_DOMAIN

    def rejects(self, request: Request, remaining: Mask) -> Mask:
        if not (muted := request.reader.preferences.muted_domains):
            return np.zeros_like(remaining)
        return request.catalogue.domains.where(lambda domain: bool(covering(muted, domain)))


def covering(muted: set[str], domain: str) -> str | None:
    """The muted domain that is this one, or above it."""
    return next((one for one in muted if f".{domain}".endswith(f".{one}")), None)


class MutedWords:
    stage = Stage.MUTED_WORD

    def rejects(self, request: Request, remaining: Mask) -> Mask:
        return _any_of([exclusion.by_word for exclusion in request.exclusions], remaining)


class MutedTopics:
    stage = Stage.MUTED_TOPIC

    def rejects(self, request: Request, remaining: Mask) -> Mask:
        return _any_of([exclusion.by_meaning for exclusion in request.exclusions], remaining)


class UnreadLanguages:
    """A post whose language is unsure passes."""

    stage = Stage.LANGUAGE

    def rejects(self, request: Request, remaining: Mask) -> Mask:
        read = request.reader.preferences.languages
        return request.catalogue.languages.where(
            lambda code: bool(read and code) and code not in read
        )


class MarkedAdverts:
    stage = Stage.ADVERT

    def rejects(self, request: Request, remaining: Mask) -> Mask:
        return request.catalogue.adverts


@dataclass(frozen=True)
class TooOld:
    """Reaches further back for whatever is slow: the whole catalogue, the reader's own sources,
    or one interest. It goes last, since it counts what the other filters have left."""

    stage = Stage.AGE
    limit: timedelta

    def rejects(self, request: Request, remaining: Mask) -> Mask:
        published = request.catalogue.published
        is_fresh = request.age() <= self.limit.total_seconds()
        too_old = ~is_fresh
        too_old[best(published, ENOUGH_POSTS, remaining)] = False
        too_old[best(published, ENOUGH_OF_A_KIND, remaining & request.in_network)] = False
        for interest in request.interests:
            close = remaining & interest.close_matches
            if np.count_nonzero(close & is_fresh) < ENOUGH_OF_A_KIND:
                too_old[best(interest.score, ENOUGH_OF_A_KIND, close)] = False
        return too_old


def _any_of(masks: list[Mask], like: Mask) -> Mask:
    return np.any([np.zeros_like(like), *masks], axis=0)
