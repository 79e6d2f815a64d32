from dataclasses import replace

from domain.cards import Motive, Pick
from recommender.arrays import best
from recommender.ranking.candidates import Candidates
from recommender.ranking.filters import TooOld
from recommender.ranking.ranker import Ranker
from recommender.ranking.request import Request

LEAST_LIKENESS = 2.5  # In units of the catalogue's spread.
NEAREST = 50


def more_like(ranker: Ranker, request: Request, post_id: int) -> Pick | None:
    """The nearest post that the reader's filters let through, whatever its age."""
    catalogue = request.catalogue
    if (row := catalogue.row_of.get(post_id)) is None:
        return None
    if not (request.visible[row] or post_id in request.reader.seen):
        return None
    filters = [one for one in ranker.pipeline.filters if not isinstance(one, TooOld)]
    pipeline = replace(ranker.pipeline, filters=filters)
    likeness = catalogue.space.vectors @ catalogue.space.vectors[row] / catalogue.space.spread
    nearest = best(likeness, NEAREST, pipeline.eligible(request) & (likeness > LEAST_LIKENESS))
    rows = pipeline.screen(request, Candidates.merged({"similar": nearest})).rows
    if not len(rows):
        return None
    chosen = int(catalogue.post_ids[rows[likeness[rows].argmax()]])
    return Pick(chosen, Motive.SIMILAR, None, "similar", "none", similar_post_id=post_id)
