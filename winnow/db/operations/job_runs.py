"""When each job ran, and how that ended."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import groupby, takewhile

import sqlalchemy as sa

from winnow.db.database import Transaction
from winnow.db.tables import job_runs

RUNS_KEPT = 200
"""For each job."""


class RunStatus(StrEnum):
    DONE = "done"
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    POSTPONED = "postponed"
    CRASHED = "crashed"
    """Its process died under it."""
    OUT_OF_MEMORY = "out_of_memory"


@dataclass(frozen=True, slots=True)
class LatestRun:
    """A job's latest run, with its failures since it last succeeded."""

    job: str
    started_at: datetime
    ended_at: datetime | None
    outcome: str | None
    """A `RunStatus`, or None while it runs."""
    error: str | None
    """That of the latest failure."""
    failures_in_a_row: int
    crashes: int
    """Since it last succeeded."""
    lacked_memory: bool
    """Whether that is why it last failed."""


async def start(tx: Transaction, job: str, now: datetime) -> int:
    """Also forgets the job's oldest runs."""
    newest_first = sa.select(job_runs.c.id).filter_by(job=job).order_by(job_runs.c.id.desc())
    await tx.execute(job_runs.delete().where(job_runs.c.id.in_(newest_first.offset(RUNS_KEPT - 1))))
    statement = job_runs.insert().values(job=job, started_at=now)
    return int((await tx.execute(statement.returning(job_runs.c.id))).scalar_one())


async def finish(
    tx: Transaction, run_id: int, outcome: RunStatus, now: datetime, error: str | None = None
) -> None:
    await tx.execute(
        job_runs.update().filter_by(id=run_id).values(ended_at=now, outcome=outcome, error=error)
    )


async def close_open_runs(tx: Transaction, job: str, now: datetime) -> None:
    """Call it on taking the job over. Runs that overlapped count as one crash."""
    still_open = sa.select(job_runs.c.id).filter_by(job=job, outcome=None)
    for number, run_id in enumerate(await tx.scalars(still_open.order_by(job_runs.c.id.desc()))):
        if number:
            await finish(tx, run_id, RunStatus.INTERRUPTED, now)
        else:
            await finish(tx, run_id, RunStatus.CRASHED, now, "its process died while it ran")


async def latest(tx: Transaction) -> dict[str, LatestRun]:
    rows = await tx.execute(job_runs.select().order_by(job_runs.c.job, job_runs.c.id.desc()))
    found = {}
    for job, group in groupby(rows, key=lambda row: row.job):
        last, *_ = runs = list(group)
        failed = [
            one for one in takewhile(lambda r: r.outcome != RunStatus.DONE, runs) if one.error
        ]
        outcomes = [one.outcome for one in failed]
        found[job] = LatestRun(
            job,
            last.started_at,
            last.ended_at,
            last.outcome,
            failed[0].error if failed else None,
            len(failed),
            outcomes.count(RunStatus.CRASHED),
            outcomes[:1] == [RunStatus.OUT_OF_MEMORY],
        )
    return found
