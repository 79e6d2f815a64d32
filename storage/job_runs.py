"""When each job ran, and how that ended."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import groupby, takewhile

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import distinct_on

from storage.database import Transaction
from storage.tables import job_runs

RUNS_KEPT = 200
"""For each job."""


class Ending(StrEnum):
    DONE = "done"
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    POSTPONED = "postponed"


@dataclass(frozen=True, slots=True)
class LatestRun:
    job: str
    started_at: datetime
    outcome: str | None
    """An Ending, or None while it runs."""
    error: str | None
    """That of the latest failure."""
    failures_in_a_row: int


async def start(tx: Transaction, job: str, now: datetime) -> int:
    """Also forgets the job's oldest runs."""
    newest_first = sa.select(job_runs.c.id).filter_by(job=job).order_by(job_runs.c.id.desc())
    await tx.execute(job_runs.delete().where(job_runs.c.id.in_(newest_first.offset(RUNS_KEPT - 1))))
    statement = job_runs.insert().values(job=job, started_at=now)
    return int((await tx.execute(statement.returning(job_runs.c.id))).scalar_one())


async def finish(tx: Transaction, run_id: int, error: str | None, now: datetime) -> None:
    outcome = Ending.DONE if error is None else Ending.FAILED
    await tx.execute(
        job_runs.update().filter_by(id=run_id).values(ended_at=now, outcome=outcome, error=error)
    )


async def postpone(tx: Transaction, run_id: int) -> None:
    await tx.execute(job_runs.update().filter_by(id=run_id).values(outcome=Ending.POSTPONED))


async def mark_interrupted(tx: Transaction, job: str) -> None:
    """Call it on taking the job over: what is still open then was cut short."""
    still_open = job_runs.update().filter_by(job=job, outcome=None)
    await tx.execute(still_open.values(outcome=Ending.INTERRUPTED))


async def last_starts(tx: Transaction) -> dict[str, datetime]:
    """When each job last started. Jobs whose last run did not reach its end are left out."""
    query = (
        sa.select(*job_runs.c["job", "started_at", "ended_at"])
        .ext(distinct_on(job_runs.c.job))
        .order_by(job_runs.c.job, job_runs.c.id.desc())
    )
    return {row.job: row.started_at for row in await tx.execute(query) if row.ended_at}


async def latest(tx: Transaction) -> list[LatestRun]:
    rows = await tx.execute(job_runs.select().order_by(job_runs.c.job, job_runs.c.id.desc()))
    found = []
    for job, group in groupby(rows, key=lambda row: row.job):
        runs = list(group)
        errors = [
            run.error for run in takewhile(lambda r: r.outcome != Ending.DONE, runs) if run.error
        ]
        found.append(
            LatestRun(
                job, runs[0].started_at, runs[0].outcome, next(iter(errors), None), len(errors)
            )
        )
    return found
