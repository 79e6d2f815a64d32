"""What has been committed since an earlier moment.

Row ids cannot say that: a transaction may draw a low id and commit after a higher one was read.
So rows carry their transaction's id, and a moment is a Postgres snapshot, which also lists the
transactions that were still open.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NewType

import sqlalchemy as sa
from sqlalchemy.types import UserDefinedType

from winnow.db import tables
from winnow.db.content import vectors
from winnow.db.content.sources import SOURCES
from winnow.db.database import Transaction
from winnow.db.interactions import events
from winnow.domain.events import Event
from winnow.domain.posts import EmbeddedPosts
from winnow.domain.sources import Source

SnapshotCursor = NewType("SnapshotCursor", str)

_NOW = sa.cast(sa.func.pg_current_snapshot(), sa.Text)


class _Snapshot(UserDefinedType[str]):
    """Postgres's `pg_snapshot` column type."""

    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "pg_snapshot"


def _written_since(table: sa.Table, moment: SnapshotCursor | None = None) -> sa.ColumnElement[bool]:
    then = sa.cast(sa.cast(sa.bindparam("since", moment, sa.Text), sa.Text), _Snapshot())
    return sa.and_(
        table.c.txid >= sa.func.pg_snapshot_xmin(then),
        # Rows restored from another server may carry ids that lie ahead of this one's.
        table.c.txid < sa.func.pg_snapshot_xmax(sa.func.pg_current_snapshot()),
        ~sa.func.pg_visible_in_snapshot(table.c.txid, then, type_=sa.Boolean),
    )


_PROBE = sa.select(
    _NOW,
    *(
        # Ordered, or the planner may scan the whole table in the hope of an early hit.
        sa.select(sa.true())
        .where(_written_since(table))
        .order_by(table.c.txid)
        .limit(1)
        .scalar_subquery()
        for table in (tables.sources, tables.vectors, tables.events, tables.erasures)
    ),
)
_NEW_EVENTS = events.IN_ORDER.where(_written_since(tables.events))


@dataclass(frozen=True, slots=True)
class Changes:
    """What was committed between two snapshots."""

    until: SnapshotCursor
    sources: list[Source]
    posts: EmbeddedPosts | None
    events: list[Event]
    erased_readers: Sequence[int] = ()
    """Those about whom anything was deleted."""
    is_crowd_changed: bool = False
    """Whether what was deleted has a part in what other readers get."""


async def live_window(tx: Transaction, encoder: int, size: int) -> Changes:
    """Every source and the newest posts. Call it within a snapshot."""
    now = SnapshotCursor((await tx.execute(sa.select(_NOW))).scalar_one())
    sources = [Source(*row) for row in await tx.execute(SOURCES)]
    return Changes(now, sources, await vectors.newest(tx, encoder, size), [])


async def since(tx: Transaction, encoder: int, moment: SnapshotCursor) -> Changes:
    """Call it within a snapshot."""
    probe = await tx.execute(_PROBE, {"since": moment})
    now, any_sources, any_vectors, any_events, any_erasures = probe.one()
    sources: list[Source] = []
    posts = None
    new_events: list[Event] = []
    if any_sources:
        query = SOURCES.where(_written_since(tables.sources, moment))
        sources = [Source(*row) for row in await tx.execute(query)]
    if any_vectors:
        query = vectors.select_embedded(encoder).where(_written_since(tables.vectors, moment))
        posts = await vectors.read(tx, query)
    if any_events:
        new_events = [Event(*row) for row in await tx.execute(_NEW_EVENTS, {"since": moment})]
    erased: Sequence[sa.Row[int, bool]] = ()
    if any_erasures:
        erasures = sa.select(*tables.erasures.c["reader_id", "is_personal"])
        erased = (await tx.execute(erasures.where(_written_since(tables.erasures, moment)))).all()
    readers, is_crowd_changed = [row[0] for row in erased], not all(row[1] for row in erased)
    return Changes(SnapshotCursor(now), sources, posts, new_events, readers, is_crowd_changed)


async def database_identity(tx: Transaction) -> str:
    """The same by whichever address the database is reached, and different for any other."""
    query = "SELECT md5(system_identifier || current_database()) FROM pg_control_system()"
    return str(await tx.scalar(sa.text(query)))
