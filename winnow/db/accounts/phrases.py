"""What each reader's interests and mutes mean to an encoder."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from pgvector import HalfVector
from sqlalchemy.dialects.postgresql import insert

from winnow.db.columns import among
from winnow.db.content.vectors import as_matrix
from winnow.db.database import Transaction
from winnow.db.tables import phrase_vectors, readers

Meanings = Mapping[str, NDArray[np.floating[Any]]]


async def of_reader(tx: Transaction, reader_id: int, encoder_id: int) -> Meanings:
    query = sa.select(phrase_vectors.c.phrase, sa.func.halfvec_send(phrase_vectors.c.vector))
    rows = (await tx.execute(query.filter_by(reader_id=reader_id, encoder_id=encoder_id))).all()
    return dict(zip((row[0] for row in rows), as_matrix([row[1] for row in rows]), strict=True))


async def keep(tx: Transaction, reader_id: int, encoder_id: int, meanings: Meanings) -> None:
    """In place of the reader's earlier ones. Does nothing for a reader who has been forgotten."""
    if (await of_reader(tx, reader_id, encoder_id)).keys() == meanings.keys():
        return
    reader = sa.select(readers.c.id).filter_by(id=reader_id)
    if not await tx.scalar(reader.with_for_update(read=True, key_share=True)):
        return
    own = {"reader_id": reader_id, "encoder_id": encoder_id}
    dropped = ~among(phrase_vectors.c.phrase, meanings)
    await tx.execute(phrase_vectors.delete().filter_by(**own).where(dropped))
    if rows := [{**own, "phrase": text, "vector": HalfVector(v)} for text, v in meanings.items()]:
        await tx.execute(insert(phrase_vectors).on_conflict_do_nothing(), rows)
