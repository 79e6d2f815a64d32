"""Search over every stored post, and not just the live ones."""

import numpy as np
from numpy.typing import NDArray

from recommender.context.context import RankingContext
from recommender.core.arrays import top_k
from recommender.interests.search_ranking import MOST_BY_MEANING, MOST_BY_WORD, in_order
from recommender.pipeline.policy import FeedPolicy
from recommender.serving.ranking_service import RankingService
from recommender.serving.resources import ServingResources
from recommender.serving.search.muted_results import muted_phrases, muted_posts
from winnow.db.content import search, vectors


async def search_archive(
    resources: ServingResources, ranking: RankingService, encoder_id: int, reader_id: int, text: str
) -> list[int]:
    """The live window is searched in memory, and older posts through Postgres."""

    def among_live(
        _: FeedPolicy, context: RankingContext
    ) -> tuple[NDArray[np.float32], list[int], set[int]]:
        (query,), catalogue = context.user_models.search.queries([text]), context.catalogue
        phrases, is_muted = muted_phrases(context.reader.preferences, text), ~context.posts.visible
        for exclusion in context.typed.exclusions:
            is_muted |= exclusion.by_meaning & (exclusion.phrase in phrases)
        rows = top_k(catalogue.space.cosines(query[None])[0], MOST_BY_MEANING, ~is_muted)
        muted = catalogue.post_ids[is_muted & context.posts.visible]
        return query, catalogue.post_ids[rows].tolist(), set(muted.tolist())

    if (live := await ranking.submit(reader_id, among_live, [text])) is None:
        return []
    query, by_meaning, muted = live
    async with resources.database.transaction() as tx:
        by_word = set(await search.by_word(tx, reader_id, text, MOST_BY_WORD))
        by_meaning += await search.by_meaning(tx, reader_id, encoder_id, query, MOST_BY_MEANING)
        found = await vectors.of_posts(tx, encoder_id, [*by_word, *by_meaning])
        muted |= await muted_posts(tx, resources.executors, reader_id, text, found.posts)
    found = found.take([place for place, post in enumerate(found.posts) if post.id not in muted])
    ordered = await ranking.submit(
        reader_id, lambda _, context: in_order(text, query, found, by_word, context.catalogue.space)
    )
    return ordered or []
