"""Generations of the trained networks."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from winnow.db.database import Transaction
from winnow.db.tables import models, networks, tuned_vectors
from winnow.domain.models import Admission, GateOutcome, GateResult


@dataclass(frozen=True, slots=True)
class StoredCheckpoint:
    """A set of trained networks as the database holds it."""

    admissions: Mapping[str, Admission]
    cut: float
    early: bytes
    final: bytes


def read_trial(stored: Mapping[str, Any]) -> GateResult:
    return GateResult(**{**stored, "outcome": GateOutcome(stored["outcome"])})


def read_admissions(stored: Mapping[str, Any] | None) -> dict[str, Admission]:
    return {
        name: Admission(
            read_trial(one["as_feature"]), one["as_source"] and read_trial(one["as_source"])
        )
        for name, one in (stored or {}).items()
    }


async def add(
    tx: Transaction, encoder_id: int, checkpoint: StoredCheckpoint, is_ready: bool, now: datetime
) -> int:
    """Earlier generations lose their weights, unless a promoted ranker rests on them."""
    in_use = sa.exists().where(
        models.c.networks_id == networks.c.id, models.c.artefact.is_not(None)
    )
    earlier = networks.update().filter_by(encoder_id=encoder_id)
    await tx.execute(earlier.values(early=None, final=sa.case((in_use, networks.c.final))))
    emptied = sa.select(networks.c.id).where(networks.c.final.is_(None))
    await tx.execute(tuned_vectors.delete().where(tuned_vectors.c.networks_id.in_(emptied)))
    statement = networks.insert().values(
        asdict(checkpoint) | {"encoder_id": encoder_id, "created_at": now, "is_ready": is_ready}
    )
    return int((await tx.execute(statement.returning(networks.c.id))).scalar_one())


async def newest(
    tx: Transaction, encoder_id: int, since: datetime
) -> tuple[int, StoredCheckpoint] | None:
    query = sa.select(*networks.c["id", "admissions", "cut", "early", "final"]).where(
        networks.c.encoder_id == encoder_id,
        networks.c.created_at > since,
        networks.c.early.is_not(None),
    )
    if (row := (await tx.execute(query)).one_or_none()) is None:
        return None
    return row.id, StoredCheckpoint(read_admissions(row.admissions), *row[2:])


async def served_part(tx: Transaction, networks_id: int) -> tuple[dict[str, Admission], bytes]:
    query = sa.select(*networks.c["admissions", "final"]).filter_by(id=networks_id)
    admissions, final = (await tx.execute(query)).one()
    return read_admissions(admissions), final


async def mark_ready(tx: Transaction, networks_id: int) -> None:
    await tx.execute(networks.update().filter_by(id=networks_id).values(is_ready=True))
