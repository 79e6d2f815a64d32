"""The alerts that admins have been told of, so that each is told once."""

from collections.abc import Collection

from sqlalchemy.dialects.postgresql import insert

from winnow.db.columns import among
from winnow.db.database import Transaction
from winnow.db.tables import alerts


async def replace(tx: Transaction, active: Collection[str]) -> tuple[list[str], list[str]]:
    """Returns those that are new, and those that are over."""
    gone = alerts.delete().where(~among(alerts.c.trouble, active))
    over, new = list(await tx.scalars(gone.returning(alerts.c.trouble))), []
    if active:
        raised = insert(alerts).values([{"trouble": name} for name in active])
        new = list(await tx.scalars(raised.on_conflict_do_nothing().returning(alerts.c.trouble)))
    return new, over
