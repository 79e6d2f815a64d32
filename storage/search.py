"""The archive, by meaning through HNSW and by word through full-text search."""

from datetime import datetime
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from pgvector import HalfVector
from pgvector.sqlalchemy import HALFVEC

from storage.database import Database, Lock, Query, Transaction, plan_afresh
from storage.sources import is_readable_by
from storage.tables import TEXT_SEARCH, events, posts, sources, vectors

Vector = NDArray[np.floating[Any]]

INDEX_PREFIX = "vectors_hnsw_"
MOST_DIMENSIONS = 4000  # That pgvector can index.

_FOR_BUILDING = {
    # A graph that outgrows this is built on disk, many times slower. It is taken only as needed.
    "maintenance_work_mem": "512MB",
    # Workers would take the chat's cores, and more shared memory than a container has.
    "max_parallel_maintenance_workers": "0",
}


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


async def build_index(database: Database, encoder: int, dimension: int) -> None:
    """One for each encoder, since HNSW needs a fixed dimension. It blocks no reads or writes."""
    name = f"{INDEX_PREFIX}{encoder:d}"
    # One that another process is building looks just like one whose building was cut short.
    async with database.claim(Lock.SEARCH_INDEX) as is_ours, database.autocommit() as connection:
        is_valid = (await _indices(connection)).get(name)
        if not is_ours or is_valid or dimension > MOST_DIMENSIONS:
            return
        if is_valid is not None:  # Its building was cut short.
            await connection.execute(sa.text(f"DROP INDEX CONCURRENTLY {name}"))
        for setting, value in _FOR_BUILDING.items():
            await connection.execute(sa.select(sa.func.set_config(setting, value, False)))
        await connection.execute(
            sa.text(
                f"CREATE INDEX CONCURRENTLY {name} ON vectors USING hnsw "
                f"((vector::halfvec({dimension:d})) halfvec_ip_ops) WHERE encoder_id = {encoder:d}"
            )
        )


async def drop_indices(tx: Transaction) -> None:
    for name in await _indices(tx):
        await tx.execute(sa.text(f"DROP INDEX IF EXISTS {name}"))


async def _indices(tx: Transaction) -> dict[str, bool]:
    """Whether each is complete, by name."""
    query = sa.text(
        "SELECT relname, indisvalid FROM pg_index JOIN pg_class ON oid = indexrelid "
        "WHERE indrelid = 'vectors'::regclass AND relname ~ :pattern"
    )
    return dict((await tx.execute(query, {"pattern": f"^{INDEX_PREFIX}[0-9]+$"})).all())
