"""A post's second vector, from an encoder that beeFormer tuned. It goes when the first does."""

from collections.abc import Sequence

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from pgvector import HalfVector
from sqlalchemy.dialects.postgresql import insert

from winnow.db.columns import among
from winnow.db.content import vectors as first
from winnow.db.database import Transaction
from winnow.db.tables import posts, tuned_vectors, vectors
from winnow.domain.posts import Post


def _is_missing(networks_id: int) -> sa.ColumnElement[bool]:
    return ~sa.exists().where(
        tuned_vectors.c.networks_id == networks_id, tuned_vectors.c.post_id == vectors.c.post_id
    )


async def backlog(tx: Transaction, encoder: int, networks_id: int) -> int:
    query = sa.select(sa.func.count()).select_from(vectors).filter_by(encoder_id=encoder)
    return (await tx.execute(query.where(_is_missing(networks_id)))).scalar_one()


async def claim_missing(
    tx: Transaction, encoder: int, networks_id: int, limit: int
) -> Sequence[Post]:
    """The newest, as they were embedded, and locked against an edit."""
    query = first.select_embedded(encoder).where(_is_missing(networks_id))
    query = query.order_by(posts.c.published_at.desc()).limit(limit)
    return (
        await first.read(tx, query.with_for_update(read=True, key_share=True, of=vectors))
    ).posts


async def store(
    tx: Transaction,
    encoder: int,
    networks_id: int,
    post_ids: Sequence[int],
    matrix: NDArray[np.float32],
) -> None:
    rows = [
        {
            "networks_id": networks_id,
            "post_id": post,
            "encoder_id": encoder,
            "vector": HalfVector(v),
        }
        for post, v in zip(post_ids, matrix, strict=True)
    ]
    await tx.execute(insert(tuned_vectors).on_conflict_do_nothing(), rows)


async def of_posts(
    tx: Transaction, networks_id: int, post_ids: Sequence[int]
) -> tuple[list[int], NDArray[np.float32]]:
    """Those that have one, and their vectors."""
    query = sa.select(tuned_vectors.c.post_id, sa.func.halfvec_send(tuned_vectors.c.vector)).where(
        tuned_vectors.c.networks_id == networks_id, among(tuned_vectors.c.post_id, post_ids)
    )
    rows = (await tx.execute(query)).all()
    return [row[0] for row in rows], first.as_matrix([row[1] for row in rows])
