from collections.abc import Iterable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from recommender.arrays import NO_ROWS, Mask, Rows, best
from recommender.models.communities import Communities
from recommender.ranking.request import Request
from recommender.state.engagement import HOUR, Answer, Engagement

HALF_LIFE = 8 * HOUR
REACH = 72 * HOUR
FEWEST_LIKES = 2  # By exact cosine, one like would be enough to top the list.
LEAST_COSINE = 0.5
SEED_POSTS = 3
REBUILD_AFTER = 1.1


@dataclass(frozen=True)
class SimClusters:
    """Posts lately liked by the reader's communities, or by those of their latest likes."""

    name = "communities"
    quota: int
    _found: WeakKeyDictionary[Engagement, tuple[float, Communities]] = field(
        default_factory=WeakKeyDictionary
    )

    def propose(self, request: Request, eligible: Mask) -> Rows:
        now, source_ids = request.now.timestamp(), request.catalogue.source_ids
        rows, readers, times = request.state.engagement.likes(since=now - REACH)
        posts, post_of_like, likes = np.unique(rows, return_inverse=True, return_counts=True)
        wanted = eligible[posts] & (likes >= FEWEST_LIKES)
        if not (
            wanted.any() and len(request.liked) and (communities := self._communities(request))
        ):
            return NO_ROWS
        decay = 0.5 ** (np.maximum(now - times, 0) / HALF_LIFE)
        vectors = communities.post_vectors(post_of_like, readers, decay, len(posts))
        seeds = [
            communities.ties_of(source_ids[request.liked]),
            *vectors[np.isin(posts, request.liked[:SEED_POSTS])],
        ]
        cosines = np.array(seeds) @ vectors.T
        found = (posts[best(line, self.quota, wanted & (line > LEAST_COSINE))] for line in cosines)
        return np.array(round_robin(one.tolist() for one in found)[: self.quota], np.intp)

    def _communities(self, request: Request) -> Communities | None:
        """Of shared sources only: who likes a private one is nobody else's business."""
        state = request.state
        total = state.engagement.by_source[state.is_shared, Answer.LIKE].sum()
        if total < 1:
            return None
        known = self._found.get(state.engagement)
        if known is None or total > REBUILD_AFTER * known[0]:
            rows, readers, _ = state.engagement.likes()
            sources = state.catalogue.source_ids[rows]
            shared = state.is_shared[sources]
            found = Communities.find(readers[shared], sources[shared], len(state.is_shared))
            known = self._found[state.engagement] = total, found
        return known[1]


def round_robin(lists: Iterable[list[int]]) -> list[int]:
    """A duplicate does not cost a list its turn."""
    merged: dict[int, None] = {}
    queues = [iter(one) for one in lists]
    while queues:
        queue = queues.pop(0)
        if (item := next((item for item in queue if item not in merged), None)) is not None:
            merged[item] = None
            queues.append(queue)
    return list(merged)
