"""A few accounts must not decide a post's fate for everybody. So what the crowd has said of a post
reaches only a share of the readers, which grows with each answer. The others judge it afresh."""

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import Floats, Integers, Mask, Rows

QUORUM = 10
"""With this many answers, a post's crowd features reach every reader."""
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)


def crowd_mask(context: RankingContext, rows: Rows) -> Mask:
    """Where the reader does not, a post looks as if unanswered."""
    answers = context.crowd.engagement.by_post.totals[rows].sum(axis=1)
    return _draws(context.reader.id, context.catalogue.post_ids[rows]) < answers


def _draws(reader_id: int, post_ids: Integers) -> Floats:
    """From 0 up to the quorum. By a hash, so that every request and every replica agrees."""
    mixed = (post_ids.astype(np.uint64) << np.uint64(32)) ^ np.uint64(reader_id)
    for mixer in _MIXERS:
        mixed = (mixed ^ (mixed >> np.uint64(31))) * mixer
    return mixed / 2.0**64 * QUORUM
