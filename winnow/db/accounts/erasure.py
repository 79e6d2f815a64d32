"""Forgetting a reader."""

from datetime import datetime

import sqlalchemy as sa

from winnow.db.accounts import readers as reader_queries
from winnow.db.accounts.readers import Reader
from winnow.db.columns import among
from winnow.db.database import Lock, Transaction, lock_until_commit
from winnow.db.tables import erasures, events, models, networks, posts, readers, sources
from winnow.domain.events import ANSWERS, Action
from winnow.domain.sources import Visibility


async def erase(tx: Transaction, reader_id: int, now: datetime) -> None:
    """Deletes the reader, and each private source that nobody else has ever added."""
    await lock_until_commit(tx, Lock.SOURCES)
    own = events.c.reader_id == reader_id
    has_answered = await _has_answered(tx, reader_id)
    added = sa.select(events.c.source_id).where(events.c.action == Action.SUBSCRIBE)
    source_ids = list(await tx.scalars(added.where(own).except_(added.where(~own))))
    await tx.execute(readers.delete().filter_by(id=reader_id))
    # One that was once in the catalogue may hold other readers' ratings.
    is_in_use = sa.exists().where(events.c.post_id == posts.c.id, posts.c.source_id == sources.c.id)
    await tx.execute(
        sources.delete().where(
            among(sources.c.id, source_ids), sources.c.audience != Visibility.EVERYONE, ~is_in_use
        )
    )
    await announce(tx, reader_id, now, taught_models=has_answered)


async def set_banned(tx: Transaction, reader: Reader, is_banned: bool, now: datetime) -> None:
    """A ban takes the reader's ratings out of caches and models as an erasure does, but keeps them
    for the day when it is lifted."""
    if is_banned != reader.is_banned:
        await reader_queries.set_banned(tx, reader.telegram_id, is_banned)
        taught_models = is_banned and await _has_answered(tx, reader.id)
        await announce(tx, reader.id, now, taught_models=taught_models)


async def announce(
    tx: Transaction,
    reader_id: int,
    now: datetime,
    *,
    taught_models: bool,
    is_personal: bool = False,
) -> None:
    """Deleted rows leave no trace, so this is how caches and training learn of them."""
    row = {"reader_id": reader_id, "is_in_models": taught_models, "is_personal": is_personal}
    await tx.execute(erasures.insert().values(**row, time=now))


async def _has_answered(tx: Transaction, reader_id: int) -> bool:
    answer = sa.exists().where(events.c.reader_id == reader_id, events.c.action.in_(ANSWERS))
    return bool(await tx.scalar(sa.select(answer)))


async def pending_retrain(tx: Transaction) -> list[int]:
    """The erasures whose readers a stored model may still have learned from."""
    return list(await tx.scalars(sa.select(erasures.c.id).filter_by(is_in_models=True)))


async def purge_weights(tx: Transaction, erasure_ids: list[int]) -> None:
    """Drops the weights of every stored model. Their gate results stay."""
    if erasure_ids:
        await tx.execute(models.update().values(artefact=None))
        await tx.execute(networks.update().values(early=None, final=None))
        settled = erasures.update().where(among(erasures.c.id, erasure_ids))
        await tx.execute(settled.values(is_in_models=False))
