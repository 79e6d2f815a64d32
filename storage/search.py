"""The archive, by meaning through pgvector and by word through full-text search."""

from datetime import datetime
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from pgvector import HalfVector
from pgvector.sqlalchemy import HALFVEC

from storage.database import Query, Transaction, plan_afresh
from storage.sources import is_readable_by
from storage.tables import TEXT_SEARCH, events, posts, sources, vectors

Vector = NDArray[np.floating[Any]]


def _readable(reader_id: int) -> Query:
    return sa.select(posts.c.id).join(sources).where(is_readable_by(reader_id))


async def by_word(tx: Transaction, reader_id: int, text: str, limit: int) -> list[int]:
    """The newest posts that hold all of the words, in any inflection."""
    asked = sa.func.plainto_tsquery(sa.literal_column(TEXT_SEARCH), text.lower().replace("ё", "е"))
    # A prepared plan cannot know whether a word is rare or common, and those need different ones.
    await plan_afresh(tx)
    query = _readable(reader_id).where(posts.c.words.bool_op("@@")(asked))
    return list(await tx.scalars(query.order_by(posts.c.published_at.desc()).limit(limit)))


async def by_meaning(
    tx: Transaction, reader_id: int, encoder: int, vector: Vector, limit: int
) -> list[int]:
    return await _nearest(tx, _readable(reader_id), encoder, vector, limit)


async def unread_by_meaning(
    tx: Transaction, reader_id: int, encoder: int, vector: Vector, since: datetime, limit: int
) -> list[int]:
    was_shown = sa.exists().where(events.c.reader_id == reader_id, events.c.post_id == posts.c.id)
    unread = _readable(reader_id).where(posts.c.published_at >= since, ~was_shown)
    return await _nearest(tx, unread, encoder, vector, limit)


async def _nearest(
    tx: Transaction, among: Query, encoder: int, vector: Vector, limit: int
) -> list[int]:
    # Or the index would stop at 40 posts, before those that the reader may not see are dropped.
    await tx.execute(sa.text("SET LOCAL hnsw.iterative_scan = relaxed_order"))
    distance = sa.cast(vectors.c.vector, HALFVEC(len(vector))).max_inner_product(HalfVector(vector))
    of_encoder = vectors.c.encoder_id == sa.literal(encoder, literal_execute=True)
    query = among.join(vectors, vectors.c.post_id == posts.c.id).where(of_encoder)
    return list(await tx.scalars(query.order_by(distance).limit(limit)))
