"""The archive, by meaning through pgvector and by word through full-text search."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from pgvector import HalfVector
from pgvector.sqlalchemy import HALFVEC

from winnow.db.columns import among
from winnow.db.content.posts import POST_COLUMNS
from winnow.db.content.sources import is_readable_by
from winnow.db.database import Query, Transaction, plan_afresh
from winnow.db.tables import TEXT_SEARCH, cards, posts, sources, vectors
from winnow.domain.posts import Post

Vector = NDArray[np.floating[Any]]


def _readable(reader_id: int) -> Query:
    return sa.select(posts.c.id).join(sources).where(is_readable_by(reader_id))


def _all_words(text: str) -> sa.ColumnElement[Any]:
    return sa.func.plainto_tsquery(sa.literal_column(TEXT_SEARCH), text.lower().replace("ё", "е"))


async def holding_words(
    tx: Transaction, post_ids: Sequence[int], phrases: Sequence[str]
) -> list[Post]:
    """The posts, whole, that may hold any of the phrases. Postgres indexes no stop words, so
    a phrase of nothing else, such as IT, is looked for letter by letter."""
    await plan_afresh(tx)
    by_stem = (posts.c.words.bool_op("@@")(_all_words(phrase)) for phrase in phrases)
    by_letters = sa.func.numnode(_all_words(phrases[0])) == 0
    by_letters &= posts.c.text.icontains(phrases[0], autoescape=True)
    query: Query = sa.select(*POST_COLUMNS).where(among(posts.c.id, post_ids))
    return [Post(*row) for row in await tx.execute(query.where(sa.or_(*by_stem, by_letters)))]


async def by_word(tx: Transaction, reader_id: int, text: str, limit: int) -> list[int]:
    """The newest posts that hold all of the words, in any inflection."""
    # A prepared plan cannot know whether a word is rare or common, and those need different ones.
    await plan_afresh(tx)
    query = _readable(reader_id).where(posts.c.words.bool_op("@@")(_all_words(text)))
    return list(await tx.scalars(query.order_by(posts.c.published_at.desc()).limit(limit)))


async def by_meaning(
    tx: Transaction, reader_id: int, encoder: int, vector: Vector, limit: int
) -> list[int]:
    return await _nearest(tx, _readable(reader_id), encoder, vector, limit)


async def unread_by_meaning(
    tx: Transaction, reader_id: int, encoder: int, vector: Vector, since: datetime, limit: int
) -> list[int]:
    was_shown = sa.exists().where(cards.c.reader_id == reader_id, cards.c.post_id == posts.c.id)
    unread = _readable(reader_id).where(posts.c.published_at >= since, ~was_shown)
    return await _nearest(tx, unread, encoder, vector, limit)


async def _nearest(
    tx: Transaction, allowed: Query, encoder: int, vector: Vector, limit: int
) -> list[int]:
    # Or the index would stop at 40 posts, before those that the reader may not see are dropped.
    await tx.execute(sa.text("SET LOCAL hnsw.iterative_scan = relaxed_order"))
    distance = sa.cast(vectors.c.vector, HALFVEC(len(vector))).max_inner_product(HalfVector(vector))
    of_encoder = vectors.c.encoder_id == sa.literal(encoder, literal_execute=True)
    query = allowed.join(vectors, vectors.c.post_id == posts.c.id).where(of_encoder)
    return list(await tx.scalars(query.order_by(distance).limit(limit)))
