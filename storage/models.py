"""Trained rankers. The newest promoted one that has not been rolled back serves."""

from dataclasses import asdict
from datetime import datetime

import sqlalchemy as sa

from domain.models import ModelVersion, Outcome, Trial
from storage.database import Transaction
from storage.tables import encoders, events, models


def _of(encoder_name: str) -> sa.ColumnElement[bool]:
    """A model's features depend on the encoder, so it serves with no other."""
    return models.c.encoder_id.in_(sa.select(encoders.c.id).filter_by(name=encoder_name))


async def add(
    tx: Transaction, encoder_id: int, trial: Trial, artefact: bytes | None, now: datetime
) -> int:
    """Only a promoted model has an artefact."""
    statement = models.insert().values(
        encoder_id=encoder_id,
        created_at=now,
        trial=asdict(trial),
        artefact=artefact,
        last_event_id=sa.select(sa.func.max(events.c.id)).scalar_subquery(),
    )
    return int((await tx.execute(statement.returning(models.c.id))).scalar_one())


async def serving_id(tx: Transaction, encoder_name: str) -> int | None:
    """None while the untrained ranker serves."""
    query = sa.select(sa.func.max(models.c.id)).where(
        _of(encoder_name), models.c.artefact.is_not(None), ~models.c.was_rolled_back
    )
    return (await tx.execute(query)).scalar()


async def last_event_id(tx: Transaction, encoder_name: str) -> int:
    """Where the log ended when the newest version was stored. 0 if there is none."""
    query = sa.select(sa.func.max(models.c.last_event_id)).where(_of(encoder_name))
    return await tx.scalar(query) or 0


async def artefact(tx: Transaction, model_id: int) -> bytes:
    return bytes(
        (await tx.execute(sa.select(models.c.artefact).filter_by(id=model_id))).scalar_one()
    )


async def versions(tx: Transaction, encoder_name: str) -> list[ModelVersion]:
    """Newest first."""
    serving = await serving_id(tx, encoder_name)
    query = sa.select(*models.c["id", "created_at", "trial", "was_rolled_back"])
    rows = await tx.execute(query.where(_of(encoder_name)).order_by(models.c.id.desc()))
    return [
        ModelVersion(
            row.id,
            row.created_at,
            Trial(**row.trial | {"outcome": Outcome(row.trial["outcome"])}),
            is_serving=row.id == serving,
            was_rolled_back=row.was_rolled_back,
        )
        for row in rows
    ]


async def set_rolled_back(tx: Transaction, model_id: int, rolled_back: bool) -> None:
    await tx.execute(models.update().filter_by(id=model_id).values(was_rolled_back=rolled_back))
