"""Search over every stored post, and not just the live ones."""

import numpy as np
from numpy.typing import NDArray

from recommender.arrays import best
from recommender.interests.searching import MOST_BY_MEANING, MOST_BY_WORD, in_order
from recommender.ranking.ranker import Ranker
from recommender.ranking.request import Request
from recommender.worker.engine import Engine
from storage import search, vectors
from storage.database import Database


async def search_archive(
    database: Database, engine: Engine, reader_id: int, text: str
) -> list[int]:
    """The live window is searched in memory, and older posts through Postgres."""

    def among_live(_: Ranker, request: Request) -> tuple[NDArray[np.float32], list[int]]:
        (query,), catalogue = request.understanding.search.queries([text]), request.catalogue
        rows = best(catalogue.space.cosines(query[None])[0], MOST_BY_MEANING, request.visible)
        return query, catalogue.post_ids[rows].tolist()

    if (live := await engine.ask(reader_id, among_live, [text])) is None:
        return []
    query, by_meaning = live
    async with database.transaction() as tx:
        by_word = set(await search.by_word(tx, reader_id, text, MOST_BY_WORD))
        by_meaning += await search.by_meaning(
            tx, reader_id, engine.encoder_id, query, MOST_BY_MEANING
        )
        found = await vectors.of_posts(tx, engine.encoder_id, [*by_word, *by_meaning])
    ordered = await engine.ask(
        reader_id, lambda _, request: in_order(text, query, found, by_word, request.catalogue.space)
    )
    return ordered or []
