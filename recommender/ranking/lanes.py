"""Each typed interest is a lane; three more hold the reader's own sources, exploration, and the
rest. Lanes take turns.

Ranking by the best interest alone lets one topic take over: scores of different interests are not
comparable at the top, so whichever has the sharpest matches fills every place.
"""

import numpy as np

from domain.phrases import phrase_key
from recommender.arrays import Floats, Integers, Mask, Rows
from recommender.ranking.candidates import Candidates
from recommender.ranking.request import Request
from recommender.retrieval.exploration import Exploration

# Interests are numbered from here on.
EXPLORATION, NETWORK, GENERAL, FIRST_INTEREST = range(4)

IN_LANE = 1.5
PATIENCE = 3.0
RUN_OUT_SHARE = 0.25
LAST_RESORT_SHARE = 1e-3
REMEMBERED_TURNS = 20


def lanes_of(request: Request, candidates: Candidates) -> Integers:
    rows = candidates.rows
    lanes = np.where(request.in_network[rows], NETWORK, GENERAL)
    if request.interests:
        scores = request.interest_scores(rows) - request.penalty[rows]
        lanes = np.where(
            scores.max(axis=0) > IN_LANE, FIRST_INTEREST + scores.argmax(axis=0), lanes
        )
    return np.where(candidates.marked(Exploration.name), EXPLORATION, lanes)


def whose_turn(request: Request, candidates: Candidates, lanes: Integers) -> int:
    if EXPLORATION in lanes:
        return EXPLORATION
    count = FIRST_INTEREST + len(request.interests)
    recent = _past_lanes(request, request.last_cards(max(REMEMBERED_TURNS, 2 * count)))
    turns = np.bincount(recent, minlength=count)
    return sainte_lague(
        shares(request, candidates.rows), turns, np.bincount(lanes, minlength=count) > 0
    )


def sainte_lague(share: Floats, turns: Integers, is_open: Mask) -> int:
    """The open lane that is furthest behind its share. An interest wins a tie with the rest."""
    behind = np.where(is_open, (turns + 0.5) / share, np.inf)
    return int((np.roll(behind, -FIRST_INTEREST).argmin() + FIRST_INTEREST) % len(behind))


def shares(request: Request, rows: Rows) -> Floats:
    """One dislike leaves a lane 3/4 of its share, and three leave half."""
    ratings = request.history[request.history.is_rating]
    lanes, count = _past_lanes(request, ratings.rows), FIRST_INTEREST + len(request.interests)
    likes = np.bincount(lanes, ratings.freshness * ratings.is_like, count)
    rated = np.bincount(lanes, ratings.freshness, count)
    share = (PATIENCE + likes) / (PATIENCE + rated)
    if request.interests:
        # What was never asked for gets only what it earns, and what even the best interest loses.
        forfeit = 1 - share[FIRST_INTEREST:].max()
        earned = (PATIENCE * forfeit + likes[GENERAL]) / (PATIENCE + rated[GENERAL])
        share[GENERAL] = earned + LAST_RESORT_SHARE
    for lane, interest in enumerate(request.interests, FIRST_INTEREST):
        if not interest.matches[rows].any():
            share[lane] *= RUN_OUT_SHARE
    return share


def _past_lanes(request: Request, rows: Rows) -> Integers:
    """Cards of an interest that has been dropped go to EXPLORATION, whose count nobody reads."""
    lane_of: dict[str | None, int] = {None: GENERAL}
    for lane, interest in enumerate(request.interests, FIRST_INTEREST):
        lane_of[phrase_key(interest.phrase)] = lane
    shown_for = map(request.reader.seen.get, request.catalogue.post_ids[rows].tolist())
    lanes = np.array([lane_of.get(key, EXPLORATION) for key in shown_for], np.intp)
    return np.where((lanes == GENERAL) & request.in_network[rows], NETWORK, lanes)
