"""Trained rankers. The newest promoted one that has not been rolled back serves, once its
networks are ready."""

from dataclasses import asdict
from datetime import datetime

import sqlalchemy as sa

from winnow.db.database import Transaction
from winnow.db.tables import encoders, events, models, networks
from winnow.db.trained.networks import read_admissions, read_trial
from winnow.domain.models import GateResult, ModelVersion

MODELS_KEPT = 8


def _of(encoder_name: str) -> sa.ColumnElement[bool]:
    """A model's features depend on the encoder, so it serves with no other."""
    return models.c.encoder_id.in_(sa.select(encoders.c.id).filter_by(name=encoder_name))


async def add(
    tx: Transaction,
    encoder_id: int,
    trial: GateResult,
    artefact: bytes | None,
    networks_id: int | None,
    now: datetime,
) -> int:
    """Only a promoted model has an artefact, and only the last few keep theirs."""
    if artefact:
        kept = sa.select(models.c.id).where(
            models.c.encoder_id == encoder_id, models.c.artefact.is_not(None)
        )
        serving_first = kept.order_by(models.c.was_rolled_back, models.c.id.desc())
        oldest = models.update().where(models.c.id.in_(serving_first.offset(MODELS_KEPT - 1)))
        await tx.execute(oldest.values(artefact=None))
    statement = models.insert().values(
        encoder_id=encoder_id,
        created_at=now,
        trial=asdict(trial),
        artefact=artefact,
        networks_id=networks_id,
        last_event_id=sa.select(sa.func.max(events.c.id)).scalar_subquery(),
    )
    return int((await tx.execute(statement.returning(models.c.id))).scalar_one())


async def serving_id(tx: Transaction, encoder_name: str) -> int | None:
    """None while the untrained ranker serves."""
    return await _newest_standing(tx, encoder_name, networks.c.is_ready.is_not(False))


async def awaited(tx: Transaction, encoder_name: str) -> tuple[int, int] | None:
    """The model that would serve if its networks were ready, and their id."""
    newest = await _newest_standing(tx, encoder_name)
    query = sa.select(models.c.id, networks.c.id).join(networks).where(~networks.c.is_ready)
    row = (await tx.execute(query.where(models.c.id == newest))).first()
    return (row[0], row[1]) if row else None


async def _newest_standing(
    tx: Transaction, encoder_name: str, *conditions: sa.ColumnElement[bool]
) -> int | None:
    query = sa.select(sa.func.max(models.c.id)).select_from(models.outerjoin(networks))
    is_standing = models.c.artefact.is_not(None) & ~models.c.was_rolled_back
    return (await tx.execute(query.where(_of(encoder_name), is_standing, *conditions))).scalar()


async def any_weights(tx: Transaction) -> bool:
    stored = (
        sa.exists().where(column.is_not(None)) for column in (models.c.artefact, networks.c.final)
    )
    return bool(await tx.scalar(sa.select(sa.or_(*stored))))


async def last_event_id(tx: Transaction, encoder_name: str) -> int:
    """Where the log ended when the newest version was stored. 0 if there is none."""
    query = sa.select(sa.func.max(models.c.last_event_id)).where(_of(encoder_name))
    return await tx.scalar(query) or 0


async def parts(tx: Transaction, model_id: int) -> tuple[bytes, int | None]:
    """The artefact, and the id of the networks that it reads."""
    query = sa.select(*models.c["artefact", "networks_id"]).filter_by(id=model_id)
    artefact, networks_id = (await tx.execute(query)).one()
    return artefact, networks_id


async def versions(tx: Transaction, encoder_name: str) -> list[ModelVersion]:
    """Newest first."""
    serving = await serving_id(tx, encoder_name)
    query = sa.select(
        *models.c["id", "created_at", "trial", "was_rolled_back"], networks.c.admissions
    )
    query = query.add_columns(models.c.artefact.is_not(None).label("has_weights"))
    query = query.select_from(models.outerjoin(networks))
    rows = await tx.execute(query.where(_of(encoder_name)).order_by(models.c.id.desc()))
    return [
        ModelVersion(
            row.id,
            row.created_at,
            read_trial(row.trial),
            is_serving=row.id == serving,
            was_rolled_back=row.was_rolled_back,
            has_weights=row.has_weights,
            networks=read_admissions(row.admissions),
        )
        for row in rows
    ]


async def set_rolled_back(tx: Transaction, model_id: int, rolled_back: bool) -> None:
    await tx.execute(models.update().filter_by(id=model_id).values(was_rolled_back=rolled_back))
