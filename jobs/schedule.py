import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import UTC, timedelta
from enum import StrEnum

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from domain.clock import Clock
from domain.errors import WinnowError
from storage import job_runs
from storage.database import Database

log = logging.getLogger(__name__)

Work = Callable[[], Awaitable[None]]


class Job(StrEnum):
    COLLECT = "collect"
    DIGEST = "digest"
    EMBED = "embed"
    EVALUATE = "evaluate"
    PRUNE = "prune"
    REINDEX = "reindex"
    TRAIN = "train"
    WATCH = "watch"


class Schedule:
    """Runs each job at its interval, counted from its last run even across a restart. APScheduler
    keeps the wall-clock time; all that a job has to remember is in Postgres."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._scheduler = AsyncIOScheduler(timezone=UTC)
        self._running: set[asyncio.Task[None]] = set()

    def add(self, job: Job, work: Work, every: timedelta, overlap: int = 1) -> None:
        self._scheduler.add_job(
            self._attempt,
            "interval",
            args=(job, work),
            id=job,
            seconds=every.total_seconds(),
            next_run_time=None,
            max_instances=overlap,
            coalesce=True,
            misfire_grace_time=None,
        )

    def wake(self, job: Job) -> None:
        """Runs the job now, without waiting for its turn."""
        self._scheduler.modify_job(job, next_run_time=self._clock())

    async def run(self) -> None:
        """Runs until cancelled, and returns only when the jobs under way have unwound."""
        await self._resume()
        self._scheduler.start()
        try:
            await asyncio.Event().wait()
        finally:
            self._scheduler.shutdown(wait=False)
            await asyncio.sleep(0)  # The shutdown, which cancels the jobs, is a callback.
            await asyncio.gather(*self._running, return_exceptions=True)

    async def _resume(self) -> None:
        """A job that is new, overdue, interrupted or already woken runs at once."""
        async with self._database.transaction() as tx:
            await job_runs.mark_interrupted(tx)
            last_starts = await job_runs.last_starts(tx)
        now = self._clock()
        for job in self._scheduler.get_jobs():
            due = last_starts[job.id] + job.trigger.interval if job.id in last_starts else now
            job.modify(next_run_time=job.next_run_time or max(due, now))

    async def _attempt(self, job: Job, work: Work) -> None:
        task = asyncio.current_task()
        assert task is not None
        self._running.add(task)
        try:
            await self._record(job, work)
        except asyncio.CancelledError:
            pass  # APScheduler would log a clean stop as a failure.
        except WinnowError as error:
            log.error("The %s job failed, and will run again at its next turn: %s", job, error)
        except Exception:
            log.exception("The %s job failed, and will run again at its next turn", job)
        finally:
            self._running.discard(task)

    async def _record(self, job: Job, work: Work) -> None:
        async with self._database.transaction() as tx:
            run_id = await job_runs.start(tx, job, self._clock())
        try:
            await work()
        except Exception as error:
            await self._finish(run_id, without_secrets(error))
            raise
        await self._finish(run_id, None)

    async def _finish(self, run_id: int, error: str | None) -> None:
        async with self._database.transaction() as tx:
            await job_runs.finish(tx, run_id, error, self._clock())


def without_secrets(error: Exception) -> str:
    """Only our own messages are written to be shown. A library's may quote an address or a key."""
    return str(error) if isinstance(error, WinnowError) else type(error).__name__
