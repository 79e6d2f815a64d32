"""A few accounts must not decide a post's fate for everybody. So what the crowd has said of a post
reaches only a share of the readers, which grows with each answer. The others judge it afresh."""

import numpy as np

from recommender.arrays import Floats, Integers, Rows
from recommender.ranking.features import LiveFeatures, group_of
from recommender.ranking.request import Request

QUORUM = 10
"""With this many answers, every reader hears the crowd."""
CROWDS_GROUPS = ("crowd", "likers")
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)


class HeardFeatures(LiveFeatures):
    """For the feed. Where the reader does not hear the crowd, a post looks as if unanswered."""

    def __init__(self, request: Request, rows: Rows) -> None:
        super().__init__(request, rows)
        answers = request.state.engagement.by_post.totals[rows].sum(axis=1)
        self._is_heard = _draws(request.reader.id, request.catalogue.post_ids[rows]) < answers

    def __setitem__(self, name: str, column: Floats) -> None:
        is_crowds = group_of(name) in CROWDS_GROUPS
        super().__setitem__(name, column * self._is_heard if is_crowds else column)


def _draws(reader_id: int, post_ids: Integers) -> Floats:
    """From 0 up to the quorum. By a hash, so that every request and every replica agrees."""
    mixed = (post_ids.astype(np.uint64) << np.uint64(32)) ^ np.uint64(reader_id)
    for mixer in _MIXERS:
        mixed = (mixed ^ (mixed >> np.uint64(31))) * mixer
    return mixed / 2.0**64 * QUORUM
