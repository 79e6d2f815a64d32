"""The webhooks that bots on this database have set, and that a polling one may therefore delete."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from storage.columns import digest
from storage.database import Transaction
from storage.tables import webhooks


async def remember(tx: Transaction, url: str) -> None:
    await tx.execute(insert(webhooks).values(url_digest=digest(url)).on_conflict_do_nothing())


async def is_ours(tx: Transaction, url: str) -> bool:
    return await tx.scalar(sa.select(webhooks).filter_by(url_digest=digest(url))) is not None
