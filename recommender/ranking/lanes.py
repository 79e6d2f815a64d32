"""Each typed interest is a lane, and one more holds everything else. Lanes take turns.

Ranking by the best interest alone lets one topic take over: scores of different interests are not
comparable at the top, so whichever has the sharpest matches fills every place.
"""

from collections import Counter
from itertools import islice

import numpy as np

from domain.phrases import phrase_key
from recommender.arrays import Floats, Integers, Mask, Rows
from recommender.ranking.request import Request

GENERAL = -1
"""The last lane, for posts that fit no typed interest."""

IN_LANE = 1.5
PATIENCE = 3.0
RUN_OUT_SHARE = 0.25
LAST_RESORT_SHARE = 1e-3
REMEMBERED_TURNS = 20


def lanes_of(request: Request, rows: Rows) -> Integers:
    if not request.interests:
        return np.full(len(rows), GENERAL)
    scores = request.interest_scores(rows) - request.penalty[rows]
    return np.where(scores.max(axis=0) > IN_LANE, scores.argmax(axis=0), GENERAL)


def shares(request: Request, rows: Rows) -> Floats:
    """One dislike leaves an interest 3/4 of its share, and three leave half. The general lane has
    to earn its share with likes."""
    ratings, keys = request.ratings, _keys(request)
    shown_for = [
        request.reader.seen[post] for post in request.catalogue.post_ids[ratings.rows].tolist()
    ]
    in_lane = np.array([[key == shown for shown in shown_for] for key in keys], bool)
    likes, rated = in_lane @ (ratings.freshness * ratings.liked), in_lane @ ratings.freshness
    share = (PATIENCE + likes) / (PATIENCE + rated)
    share[GENERAL] = likes[GENERAL] / (PATIENCE + rated[GENERAL]) + LAST_RESORT_SHARE
    for lane, interest in enumerate(request.interests):
        if not interest.matches[rows].any():
            share[lane] *= RUN_OUT_SHARE
    return share


def recent_turns(request: Request) -> Integers:
    """Turns already taken, so that cards shown one at a time share out as a page of them would."""
    keys = _keys(request)
    memory = max(REMEMBERED_TURNS, 2 * len(keys))
    turns = Counter(islice(reversed(request.reader.seen.values()), memory))
    return np.array([turns[key] for key in keys])


def sainte_lague(share: Floats, turns: Integers, is_open: Mask) -> int:
    """The lane whose turn it is."""
    return int(np.where(is_open, (turns + 0.5) / share, np.inf).argmin())


def _keys(request: Request) -> list[str | None]:
    return [*(phrase_key(interest.phrase) for interest in request.interests), None]
