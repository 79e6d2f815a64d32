from dataclasses import fields
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from winnow.db.database import Transaction
from winnow.db.interactions.events import IS_COUNTED, standing_answers
from winnow.db.tables import cards, events, experiments
from winnow.domain.cards import Fallback
from winnow.domain.events import Action
from winnow.domain.experiments import Experiment, ExperimentMethod, Tally, Variant

_EXPERIMENTS = sa.select(*(experiments.c[field.name] for field in fields(Experiment)))
_CARDS_HAD = sa.select(sa.func.count()).where(
    cards.c.reader_id == sa.bindparam("reader"), cards.c.experiment_id == experiments.c.id
)
_RUNNING = _EXPERIMENTS.add_columns(_CARDS_HAD.scalar_subquery()).filter_by(ended_at=None)


async def start(
    tx: Transaction, variant: Variant, method: ExperimentMethod, percent: int, now: datetime
) -> None:
    """Does nothing while another runs."""
    values = {"variant": variant, "method": method, "percent": percent, "started_at": now}
    await tx.execute(insert(experiments).values(values).on_conflict_do_nothing())


async def stop(tx: Transaction, experiment_id: int, now: datetime) -> None:
    statement = experiments.update().filter_by(id=experiment_id, ended_at=None)
    await tx.execute(statement.values(ended_at=now))


async def newest_first(tx: Transaction) -> list[Experiment]:
    return [Experiment(*row) for row in await tx.execute(_EXPERIMENTS.order_by(sa.desc("id")))]


async def running(tx: Transaction, reader_id: int) -> tuple[Experiment, int] | None:
    """With the number of cards that the reader has had in it."""
    row = (await tx.execute(_RUNNING, {"reader": reader_id})).first()
    return (Experiment(*row[:-1]), row[-1]) if row else None


async def tallies(tx: Transaction, experiment_id: int) -> list[Tally]:
    """A card from a fallback belongs to neither arm."""
    shown = sa.select(cards.c.reader_id, cards.c.post_id).filter_by(experiment_id=experiment_id)
    shown = shown.where(cards.c.model.not_in(list(Fallback)))
    is_shown = sa.tuple_(events.c.reader_id, events.c.post_id).in_(shown)
    answers = standing_answers(is_shown, IS_COUNTED)
    is_its_card = (cards.c.reader_id == answers.c.reader_id) & (
        cards.c.post_id == answers.c.post_id
    )
    likes = sa.func.count().filter(answers.c.action == Action.LIKE)
    query = (
        sa.select(cards.c.reader_id, cards.c.arm, sa.func.count(), likes)
        .join(answers, is_its_card)
        .group_by(cards.c.reader_id, cards.c.arm)
    )
    return [Tally(*row) for row in await tx.execute(query)]
