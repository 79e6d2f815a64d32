"""Forgetting a reader."""

from datetime import datetime

import sqlalchemy as sa

from domain.events import ANSWERS, Action
from domain.sources import Audience
from storage.columns import among
from storage.database import Lock, Transaction, lock_until_commit
from storage.tables import erasures, events, models, networks, posts, readers, sources


async def erase(tx: Transaction, reader_id: int, now: datetime) -> None:
    """Deletes the reader, and each private source that nobody else has ever added."""
    await lock_until_commit(tx, Lock.SOURCES)
    own = events.c.reader_id == reader_id
    has_answered = await tx.scalar(sa.select(sa.exists().where(own, events.c.action.in_(ANSWERS))))
    added = sa.select(events.c.source_id).where(events.c.action == Action.SUBSCRIBE)
    source_ids = list(await tx.scalars(added.where(own).except_(added.where(~own))))
    await tx.execute(readers.delete().filter_by(id=reader_id))
    # One that was once in the catalogue may hold other readers' ratings.
    is_in_use = sa.exists().where(events.c.post_id == posts.c.id, posts.c.source_id == sources.c.id)
    await tx.execute(
        sources.delete().where(
            among(sources.c.id, source_ids), sources.c.audience != Audience.EVERYONE, ~is_in_use
        )
    )
    await announce(tx, reader_id, now, taught_models=bool(has_answered))


async def announce(tx: Transaction, reader_id: int, now: datetime, *, taught_models: bool) -> None:
    """Deleted rows leave no trace, so this is how caches and training learn of them."""
    await tx.execute(
        erasures.insert().values(reader_id=reader_id, time=now, is_in_models=taught_models)
    )


async def owed_by_models(tx: Transaction) -> list[int]:
    """The erasures whose readers a stored model may still have learned from."""
    return list(await tx.scalars(sa.select(erasures.c.id).filter_by(is_in_models=True)))


async def settle(tx: Transaction, erasure_ids: list[int]) -> None:
    """Drops the weights of every stored model. Their trials stay."""
    if erasure_ids:
        await tx.execute(models.update().values(artefact=None))
        await tx.execute(networks.update().values(early=None, final=None))
        settled = erasures.update().where(among(erasures.c.id, erasure_ids))
        await tx.execute(settled.values(is_in_models=False))
