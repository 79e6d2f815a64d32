"""Why a card was chosen: only reasons that raised its value or gave it its turn."""

import numpy as np

from recommender.context.context import RankingContext
from recommender.pipeline import buckets
from recommender.pipeline.candidates import Candidates
from recommender.pipeline.reranking import ColdStartBoost
from recommender.ranking.features import LiveFeatures
from recommender.retrieval.sim_clusters import SimClusters
from recommender.retrieval.trending import Trending
from winnow.domain.cards import Reason, Recommendation

NOTABLE_TASTE = 0.1
NOTABLE_APPROVAL = 0.03
FRESH_HOURS = 24


def with_reasons(context: RankingContext, card: Candidates, model: str) -> Recommendation:
    (row,), (bucket,) = card.rows, buckets.buckets_of(context, card)
    interest = (
        context.typed.interests[bucket - buckets.FIRST_INTEREST]
        if bucket >= buckets.FIRST_INTEREST
        else None
    )
    feature = LiveFeatures(context, card.rows)
    is_on_subject = interest is not None and interest.close_matches[row]
    is_like_likes = bool(len(context.profile.liked)) and feature["taste.shift"][0] > NOTABLE_TASTE
    is_probe = (
        not context.typed.interests
        and context.profile.history.is_rating.any()
        and not is_like_likes
    )
    holds = {
        Reason.EXPLORATION: bucket == buckets.EXPLORATION,
        Reason.INTEREST: is_on_subject,
        Reason.NEAR_INTEREST: interest is not None and not is_on_subject,
        Reason.FOLLOWED: context.posts.in_network[row],
        Reason.LITTLE_SEEN: card.marked(ColdStartBoost.name)[0],
        Reason.LIKES: is_like_likes,
        Reason.COMMUNITY: card.marked(SimClusters.name)[0],
        Reason.TRENDING: card.marked(Trending.name)[0]
        and feature["crowd.approval_today"][0] > NOTABLE_APPROVAL,
        Reason.FRESH: feature["post.hours"][0] < FRESH_HOURS,
    }
    motive, *others = [one for one, is_true in holds.items() if is_true] or [
        Reason.EXPLORATION if is_probe else Reason.UNREAD
    ]
    return Recommendation(
        post_id=int(context.catalogue.post_ids[row]),
        motive=motive,
        interest=interest.phrase if interest else None,
        candidate_source=next(name for name, mask in card.marks.items() if mask[0]),
        model=model,
        other_motives=tuple(others),
        similar_post_id=_nearest_like(context, row) if is_like_likes else None,
        also_in=_other_sources(context, row),
    )


def _nearest_like(context: RankingContext, row: int) -> int:
    vectors, liked = context.catalogue.space.vectors, context.profile.liked
    return int(context.catalogue.post_ids[liked[(vectors[liked] @ vectors[row]).argmax()]])


def _other_sources(context: RankingContext, row: int) -> int:
    catalogue = context.catalogue
    tellings = (catalogue.stories == catalogue.stories[row]) & context.posts.visible
    return len(np.unique(catalogue.source_ids[tellings])) - 1
