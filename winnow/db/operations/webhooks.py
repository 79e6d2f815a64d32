"""The webhooks that bots on this database have set, and that a polling one may therefore delete."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from winnow.db.columns import hash_key
from winnow.db.database import Transaction
from winnow.db.tables import webhooks


async def remember(tx: Transaction, url: str) -> None:
    await tx.execute(insert(webhooks).values(url_digest=hash_key(url)).on_conflict_do_nothing())


async def is_ours(tx: Transaction, url: str) -> bool:
    return await tx.scalar(sa.select(webhooks).filter_by(url_digest=hash_key(url))) is not None
