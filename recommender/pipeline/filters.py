"""The filters. `default.py` lists those that run, in order."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import Mask, top_k
from recommender.enrichment.clustering import retellings
from winnow.domain.explanations import DropReason
from winnow.domain.links import covering_domains

ENOUGH_POSTS = 500
ENOUGH_OF_A_KIND = 20
CARDS_COMPARED = 100


class VisibilityFilter:
    """Drops the posts of removed sources and of other readers' private ones."""

    reason = DropReason.UNKNOWN

    def rejects(self, context: RankingContext, remaining: Mask) -> Mask:
        return ~context.posts.visible


class SeenFilter:
    reason = DropReason.SHOWN

    def rejects(self, context: RankingContext, remaining: Mask) -> Mask:
        return context.posts.seen


class SeenStoryFilter:
    """Drops the posts of a story that the reader has had a card for."""

    reason = DropReason.RETELLING

    def rejects(self, context: RankingContext, remaining: Mask) -> Mask:
        stories = context.catalogue.stories
        return np.isin(stories, stories[context.posts.seen])


class NearDuplicateFilter:
    """Retellings that clustering put in another story. Too costly for the whole catalogue."""

    reason = DropReason.RETELLING

    def rejects(self, context: RankingContext, remaining: Mask) -> Mask:
        rows, shown = np.flatnonzero(remaining), context.posts.last_cards(CARDS_COMPARED)
        return context.catalogue.mask(rows[retellings(context.catalogue, rows, shown)])


class MutedSourceFilter:
    reason = DropReason.MUTED_SOURCE

    def rejects(self, context: RankingContext, remaining: Mask) -> Mask:
        return context.posts.from_sources(context.reader.preferences.muted_sources)


class MutedDomainFilter:
    reason = DropReason.MUTED_DOMAIN

    def rejects(self, context: RankingContext, remaining: Mask) -> Mask:
        if not (muted := context.reader.preferences.muted_domains):
            return np.zeros_like(remaining)
        return context.catalogue.domains.where(lambda domain: bool(covering_domains(muted, domain)))


class MutedWordFilter:
    """Drops the posts that hold a muted phrase, in any inflection."""

    reason = DropReason.MUTED_WORD

    def rejects(self, context: RankingContext, remaining: Mask) -> Mask:
        return _any_of([exclusion.by_word for exclusion in context.typed.exclusions], remaining)


class MutedTopicFilter:
    """Drops the posts that are about a muted phrase, whatever words they use."""

    reason = DropReason.MUTED_TOPIC

    def rejects(self, context: RankingContext, remaining: Mask) -> Mask:
        return _any_of([exclusion.by_meaning for exclusion in context.typed.exclusions], remaining)


class LanguageFilter:
    """A post whose language is unsure passes."""

    reason = DropReason.LANGUAGE

    def rejects(self, context: RankingContext, remaining: Mask) -> Mask:
        read = context.reader.preferences.languages
        return context.catalogue.languages.where(
            lambda code: bool(read and code) and code not in read
        )


class AdvertFilter:
    reason = DropReason.ADVERT

    def rejects(self, context: RankingContext, remaining: Mask) -> Mask:
        return context.catalogue.adverts


@dataclass(frozen=True)
class AgeFilter:
    """Reaches further back for whatever is slow: the whole catalogue, the reader's own sources,
    or one interest. It goes last, since it counts what the other filters have left."""

    reason = DropReason.AGE
    limit: timedelta

    def rejects(self, context: RankingContext, remaining: Mask) -> Mask:
        published = context.catalogue.published
        is_fresh = context.posts.age() <= self.limit.total_seconds()
        too_old = ~is_fresh
        too_old[top_k(published, ENOUGH_POSTS, remaining)] = False
        too_old[top_k(published, ENOUGH_OF_A_KIND, remaining & context.posts.in_network)] = False
        for interest in context.typed.interests:
            close = remaining & interest.close_matches
            if np.count_nonzero(close & is_fresh) < ENOUGH_OF_A_KIND:
                too_old[top_k(interest.score, ENOUGH_OF_A_KIND, close)] = False
        return too_old


def _any_of(masks: list[Mask], like: Mask) -> Mask:
    return np.any([np.zeros_like(like), *masks], axis=0)
