"""SimClusters' lookup: posts as vectors over the communities that liked them.

Source: Satuluri et al. (2020), "SimClusters: Community-Based Representations for Heterogeneous
Recommendations at Twitter", KDD. Querying by the reader's latest likes follows X's feed code
(github.com/xai-org/x-algorithm, 2026).
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import NO_ROWS, Floats, Integers, Mask, Rows, top_k
from recommender.retrieval.communities import Communities
from recommender.state.engagement import HOUR, Engagement, Feedback

REBUILD_AFTER = 1.1
"""The factor by which the likes grow before the communities are found again."""
# Going over every like for each card would make a card's cost grow with the audience.
RENEW_AFTER, RENEW_SECONDS = 0.02, 600


@dataclass(frozen=True)
class SimClustersConfig:
    half_life: float = 8 * HOUR
    """Of a like's weight in its post's vector, in seconds."""
    max_like_age: float = 72 * HOUR
    min_likes: int = 2
    """By exact cosine, one like would be enough to top the list."""
    min_cosine: float = 0.5
    seed_posts: int = 3
    """How many of the reader's latest likes are queries, beside the reader's own vector."""
    max_posts: int = 4000
    """Only this many of the most liked posts get a vector."""


@dataclass(frozen=True)
class _Liked:
    """The posts with recent likes, each as the communities that liked it."""

    rows: Rows
    likes: Integers
    vectors: Floats
    communities: Communities
    found_from: float
    """How many likes there were when the communities were found."""
    like_changes: int
    time: float

    def holds_for(self, engagement: Engagement, now: float) -> bool:
        changes = engagement.like_changes - self.like_changes
        return changes <= RENEW_AFTER * self.likes.sum() and abs(now - self.time) < RENEW_SECONDS


@dataclass(frozen=True)
class SimClusters:
    """Posts lately liked by the reader's communities, or by those of their latest likes."""

    name = "communities"
    quota: int
    config: SimClustersConfig = SimClustersConfig()
    _known: WeakKeyDictionary[Engagement, _Liked] = field(default_factory=WeakKeyDictionary)

    def retrieve(self, context: RankingContext, eligible: Mask) -> Rows:
        config, catalogue, own = self.config, context.catalogue, context.profile.liked
        if not (len(own) and (liked := self._liked(context))):
            return NO_ROWS
        wanted = eligible[liked.rows] & (liked.likes >= config.min_likes)
        seeds = liked.vectors[catalogue.mask(own[: config.seed_posts])[liked.rows]]
        reader = liked.communities.ties_of(catalogue.source_ids[own])
        cosines = np.array([reader, *seeds], np.float32) @ liked.vectors.T
        found = (top_k(line, self.quota, wanted & (line > config.min_cosine)) for line in cosines)
        return liked.rows[round_robin(one.tolist() for one in found)[: self.quota]]

    def _liked(self, context: RankingContext) -> _Liked | None:
        config, crowd, now = self.config, context.crowd, context.now.timestamp()
        engagement, known = crowd.engagement, self._known.get(crowd.engagement)
        if known and known.holds_for(engagement, now):
            return known
        total = engagement.by_source[crowd.is_shared, Feedback.LIKE].sum()
        rows, readers, times = engagement.likes(since=now - config.max_like_age)
        posts, post_of_like, likes = np.unique(rows, return_inverse=True, return_counts=True)
        if total < 1 or likes.max(initial=0) < config.min_likes:
            return None
        if known and total <= REBUILD_AFTER * known.found_from:
            communities, total = known.communities, known.found_from
        else:
            rows_liked, likers, _ = engagement.likes()
            sources = context.catalogue.source_ids[rows_liked]
            communities = Communities.find(likers, sources, len(crowd.is_shared))
        decay = 0.5 ** (np.maximum(now - times, 0) / config.half_life)
        if len(posts) > config.max_posts:
            trend_score: Floats = np.bincount(post_of_like, decay).astype(float)
            kept = context.catalogue.mask(posts[top_k(trend_score, config.max_posts)])[rows]
            posts, post_of_like, likes = np.unique(
                rows[kept], return_inverse=True, return_counts=True
            )
            readers, decay = readers[kept], decay[kept]
        vectors = communities.post_vectors(post_of_like, readers, decay, len(posts))
        self._known[engagement] = _Liked(
            posts, likes, vectors, communities, total, engagement.like_changes, now
        )
        return self._known[engagement]


def round_robin(lists: Iterable[list[int]]) -> list[int]:
    """A duplicate does not cost a list its turn."""
    merged: dict[int, None] = {}
    queues = deque(map(iter, lists))
    while queues:
        for item in (queue := queues.popleft()):
            if item not in merged:
                merged[item] = None
                queues.append(queue)
                break
    return list(merged)
