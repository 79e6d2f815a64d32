"""Search over every stored post, and not just the live ones."""

import numpy as np
from numpy.typing import NDArray

from recommender.arrays import best
from recommender.interests.searching import MOST_BY_MEANING, MOST_BY_WORD, in_order
from recommender.ranking.ranker import Ranker
from recommender.ranking.request import Request
from recommender.worker.engine import Engine
from recommender.worker.muted_results import muted_phrases, muted_posts
from recommender.worker.workshop import Workshop
from storage import search, vectors


async def search_archive(shop: Workshop, engine: Engine, reader_id: int, text: str) -> list[int]:
    """The live window is searched in memory, and older posts through Postgres."""

    def among_live(_: Ranker, request: Request) -> tuple[NDArray[np.float32], list[int], set[int]]:
        (query,), catalogue = request.understanding.search.queries([text]), request.catalogue
        phrases, is_muted = muted_phrases(request.reader.preferences, text), ~request.visible
        for exclusion in request.exclusions:
            is_muted |= exclusion.by_meaning & (exclusion.phrase in phrases)
        rows = best(catalogue.space.cosines(query[None])[0], MOST_BY_MEANING, ~is_muted)
        muted = catalogue.post_ids[is_muted & request.visible]
        return query, catalogue.post_ids[rows].tolist(), set(muted.tolist())

    if (live := await engine.ask(reader_id, among_live, [text])) is None:
        return []
    query, by_meaning, muted = live
    async with shop.database.transaction() as tx:
        by_word = set(await search.by_word(tx, reader_id, text, MOST_BY_WORD))
        by_meaning += await search.by_meaning(
            tx, reader_id, engine.encoder_id, query, MOST_BY_MEANING
        )
        found = await vectors.of_posts(tx, engine.encoder_id, [*by_word, *by_meaning])
        muted |= await muted_posts(tx, shop.threads, reader_id, text, found.posts)
    found = found.take([place for place, post in enumerate(found.posts) if post.id not in muted])
    ordered = await engine.ask(
        reader_id, lambda _, request: in_order(text, query, found, by_word, request.catalogue.space)
    )
    return ordered or []
