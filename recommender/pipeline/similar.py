from dataclasses import replace

from recommender.context.context import RankingContext
from recommender.core.arrays import top_k
from recommender.pipeline.candidates import Candidates
from recommender.pipeline.filters import AgeFilter
from recommender.pipeline.policy import FeedPolicy
from winnow.domain.cards import Reason, Recommendation

LEAST_LIKENESS = 2.5  # In units of the catalogue's spread.
NEAREST = 50


def more_like(ranker: FeedPolicy, context: RankingContext, post_id: int) -> Recommendation | None:
    """The nearest post that the reader's filters let through, whatever its age."""
    catalogue = context.catalogue
    if (row := catalogue.row_of.get(post_id)) is None:
        return None
    if not (context.posts.visible[row] or post_id in context.reader.seen):
        return None
    filters = [one for one in ranker.pipeline.filters if not isinstance(one, AgeFilter)]
    pipeline = replace(ranker.pipeline, filters=filters)
    likeness = catalogue.space.vectors @ catalogue.space.vectors[row] / catalogue.space.spread
    nearest = top_k(likeness, NEAREST, pipeline.eligible(context) & (likeness > LEAST_LIKENESS))
    rows = pipeline.screen(context, Candidates.merged({"similar": nearest})).rows
    if not len(rows):
        return None
    chosen = int(catalogue.post_ids[rows[likeness[rows].argmax()]])
    return Recommendation(chosen, Reason.SIMILAR, None, "similar", "none", similar_post_id=post_id)
