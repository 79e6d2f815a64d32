import numpy as np

from recommender.context.context import RankingContext
from recommender.core.arrays import top_k
from recommender.pipeline.filters import AgeFilter
from recommender.pipeline.pipeline import apply_filters
from recommender.pipeline.policy import FeedPolicy
from winnow.domain.cards import Reason, Recommendation

LEAST_LIKENESS = 2.5  # In units of the catalogue's spread.
NEAREST = 50


def more_like(policy: FeedPolicy, context: RankingContext, post_id: int) -> Recommendation | None:
    """The nearest post that the reader's filters let through, whatever its age."""
    catalogue = context.catalogue
    if (row := catalogue.row_of.get(post_id)) is None:
        return None
    if not (context.posts.visible[row] or post_id in context.reader.seen):
        return None
    filters = [one for one in policy.pipeline.filters if not isinstance(one, AgeFilter)]
    likeness = catalogue.space.vectors @ catalogue.space.vectors[row] / catalogue.space.spread
    eligible = apply_filters(filters, context, likeness > LEAST_LIKENESS)
    nearest = catalogue.mask(top_k(likeness, NEAREST, eligible))
    rows = np.flatnonzero(apply_filters(policy.pipeline.late_filters, context, nearest))
    if not len(rows):
        return None
    chosen = int(catalogue.post_ids[rows[likeness[rows].argmax()]])
    return Recommendation(chosen, Reason.SIMILAR, None, "similar", "none", similar_post_id=post_id)
