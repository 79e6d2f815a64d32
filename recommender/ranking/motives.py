"""Why a card was chosen: only reasons that raised its value or gave it its turn."""

import numpy as np

from domain.cards import Motive, Pick
from recommender.ranking import lanes
from recommender.ranking.candidates import Candidates
from recommender.ranking.features import LiveFeatures
from recommender.ranking.request import Request
from recommender.ranking.slate import LittleSeenBoost
from recommender.retrieval.sim_clusters import SimClusters
from recommender.retrieval.trending import Trending

NOTABLE_TASTE = 0.1
NOTABLE_APPROVAL = 0.03
FRESH_HOURS = 24


def explained_pick(request: Request, card: Candidates, model: str) -> Pick:
    (row,), (lane,) = card.rows, lanes.lanes_of(request, card)
    interest = (
        request.interests[lane - lanes.FIRST_INTEREST] if lane >= lanes.FIRST_INTEREST else None
    )
    feature = LiveFeatures(request, card.rows)
    is_on_subject = interest is not None and interest.close_matches[row]
    is_like_likes = bool(len(request.liked)) and feature["taste.shift"][0] > NOTABLE_TASTE
    is_probe = not request.interests and request.history.is_rating.any() and not is_like_likes
    holds = {
        Motive.EXPLORATION: lane == lanes.EXPLORATION,
        Motive.INTEREST: is_on_subject,
        Motive.NEAR_INTEREST: interest is not None and not is_on_subject,
        Motive.FOLLOWED: request.in_network[row],
        Motive.LITTLE_SEEN: card.marked(LittleSeenBoost.name)[0],
        Motive.LIKES: is_like_likes,
        Motive.COMMUNITY: card.marked(SimClusters.name)[0],
        Motive.TRENDING: card.marked(Trending.name)[0]
        and feature["crowd.approval_today"][0] > NOTABLE_APPROVAL,
        Motive.FRESH: feature["post.hours"][0] < FRESH_HOURS,
    }
    motive, *others = [one for one, is_true in holds.items() if is_true] or [
        Motive.EXPLORATION if is_probe else Motive.UNREAD
    ]
    return Pick(
        post_id=int(request.catalogue.post_ids[row]),
        motive=motive,
        interest=interest.phrase if interest else None,
        candidate_source=next(name for name, mask in card.marks.items() if mask[0]),
        model=model,
        other_motives=tuple(others),
        similar_post_id=_nearest_like(request, row) if is_like_likes else None,
        also_in=_other_sources(request, row),
    )


def _nearest_like(request: Request, row: int) -> int:
    vectors, liked = request.catalogue.space.vectors, request.liked
    return int(request.catalogue.post_ids[liked[(vectors[liked] @ vectors[row]).argmax()]])


def _other_sources(request: Request, row: int) -> int:
    catalogue = request.catalogue
    tellings = (catalogue.stories == catalogue.stories[row]) & request.visible
    return len(np.unique(catalogue.source_ids[tellings])) - 1
