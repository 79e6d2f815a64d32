"""Each typed interest is a bucket; three more hold the reader's own sources, exploration, and the
rest. Buckets take turns.

Ranking by the best interest alone lets one topic take over: scores of different interests are not
comparable at the top, so whichever has the sharpest matches fills every place.
"""

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import Floats, Integers, Mask, Rows
from recommender.pipeline.candidates import Candidates
from recommender.retrieval.exploration import Exploration
from winnow.domain.phrases import phrase_key

# Interests are numbered from here on.
EXPLORATION, IN_NETWORK, GENERAL, FIRST_INTEREST = range(4)

IN_BUCKET = 1.5
PRIOR_RATINGS = 3.0
RUN_OUT_SHARE = 0.25
LAST_RESORT_SHARE = 1e-3
REMEMBERED_TURNS = 20


def buckets_of(context: RankingContext, candidates: Candidates) -> Integers:
    rows = candidates.rows
    buckets = np.where(context.posts.in_network[rows], IN_NETWORK, GENERAL)
    if context.typed.interests:
        scores = context.typed.scores(rows) - context.typed.penalty[rows]
        buckets = np.where(
            scores.max(axis=0) > IN_BUCKET, FIRST_INTEREST + scores.argmax(axis=0), buckets
        )
    return np.where(candidates.marked(Exploration.name), EXPLORATION, buckets)


def whose_turn(context: RankingContext, candidates: Candidates, buckets: Integers) -> int:
    if EXPLORATION in buckets:
        return EXPLORATION
    count = FIRST_INTEREST + len(context.typed.interests)
    recent = _past_buckets(context, context.posts.last_cards(max(REMEMBERED_TURNS, 2 * count)))
    turns = np.bincount(recent, minlength=count)
    return sainte_lague(
        shares(context, candidates.rows), turns, np.bincount(buckets, minlength=count) > 0
    )


def sainte_lague(share: Floats, turns: Integers, is_open: Mask) -> int:
    """The open bucket that is furthest behind its share. An interest wins a tie with the rest."""
    behind = np.where(is_open, (turns + 0.5) / share, np.inf)
    return int((np.roll(behind, -FIRST_INTEREST).argmin() + FIRST_INTEREST) % len(behind))


def shares(context: RankingContext, rows: Rows) -> Floats:
    """One dislike leaves a bucket 3/4 of its share, and three leave half."""
    ratings = context.profile.history[context.profile.history.is_rating]
    buckets, count = (
        _past_buckets(context, ratings.rows),
        FIRST_INTEREST + len(context.typed.interests),
    )
    likes = np.bincount(buckets, ratings.freshness * ratings.is_like, count)
    rated = np.bincount(buckets, ratings.freshness, count)
    share = (PRIOR_RATINGS + likes) / (PRIOR_RATINGS + rated)
    if context.typed.interests:
        # What was never asked for gets only what it earns, and what even the best interest loses.
        forfeit = 1 - share[FIRST_INTEREST:].max()
        earned = (PRIOR_RATINGS * forfeit + likes[GENERAL]) / (PRIOR_RATINGS + rated[GENERAL])
        share[GENERAL] = earned + LAST_RESORT_SHARE
    for bucket, interest in enumerate(context.typed.interests, FIRST_INTEREST):
        if not interest.matches[rows].any():
            share[bucket] *= RUN_OUT_SHARE
    return share


def _past_buckets(context: RankingContext, rows: Rows) -> Integers:
    """Cards of an interest that has been dropped go to EXPLORATION, whose count nobody reads."""
    bucket_of: dict[str | None, int] = {None: GENERAL}
    for bucket, interest in enumerate(context.typed.interests, FIRST_INTEREST):
        bucket_of[phrase_key(interest.phrase)] = bucket
    shown_for = map(context.reader.seen.get, context.catalogue.post_ids[rows].tolist())
    buckets = np.array([bucket_of.get(key, EXPLORATION) for key in shown_for], np.intp)
    return np.where((buckets == GENERAL) & context.posts.in_network[rows], IN_NETWORK, buckets)
