import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, timedelta
from enum import StrEnum

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from prometheus_client import Counter

from domain.clock import Clock
from domain.errors import RankingUnavailable, WinnowError
from storage import job_requests, job_runs
from storage.database import Database, Lock
from storage.job_runs import Ending
from storage.outages import cause_of, is_outage
from storage.session import Session, in_session

log = logging.getLogger(__name__)

TAKEOVER_SECONDS = 2
POSTPONEMENT = timedelta(seconds=20)
_CHANNEL = "winnow_jobs"
_FAILED = "The %s job failed, and will run again at its next turn"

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


@dataclass(frozen=True)
class _Plan:
    work: Work
    every: timedelta
    overlap: int


class Schedule:
    """Runs each job at its interval, counted from its last run even across a restart, in the one
    process that holds the job's lock. APScheduler keeps the wall-clock time; all that a job has to
    remember is in Postgres."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self.runs = Counter("winnow_job_runs", "Runs of jobs.", ["job", "outcome"], registry=None)
        self._database = database
        self._clock = clock
        self._plans: dict[Job, _Plan] = {}
        self._scheduler = AsyncIOScheduler(timezone=UTC)
        """Has only the jobs that this process owns."""
        self._running: set[asyncio.Task[None]] = set()
        self._woken: set[Job] = set()
        self._has_woken = asyncio.Event()

    def add(self, job: Job, work: Work, every: timedelta, overlap: int = 1) -> None:
        self._plans[job] = _Plan(work, every, overlap)

    def wake(self, job: Job) -> None:
        """Runs the job now, in whichever process owns it."""
        self._woken.add(job)
        self._has_woken.set()

    async def run(self) -> None:
        """Runs until cancelled, and returns only when the jobs under way have unwound."""
        await in_session(self._database, self._run_owned)

    async def _run_owned(self, session: Session) -> None:
        await session.listen(_CHANNEL, self._bring_forward)
        self._scheduler.start()
        try:
            while True:
                for job in self._plans:
                    is_ours = self._scheduler.get_job(job) is not None
                    if not is_ours and await session.try_lock(Lock.JOB.of(job)):
                        await self._take_over(job)
                await self._pass_on_wakes(session)
        finally:
            self._scheduler.remove_all_jobs()
            self._scheduler.shutdown(wait=False)
            await asyncio.sleep(0)  # The shutdown, which cancels the jobs, is a callback.
            await asyncio.gather(*self._running, return_exceptions=True)

    async def _take_over(self, job: Job) -> None:
        """A job that is new, overdue, interrupted or asked for runs at once."""
        plan, now = self._plans[job], self._clock()
        async with self._database.transaction() as tx:
            await job_runs.mark_interrupted(tx, job)
            last_start = (await job_runs.last_starts(tx)).get(job)
        is_due = last_start is None or job in self._woken
        self._woken.discard(job)
        self._scheduler.add_job(
            self._attempt,
            "interval",
            args=(job,),
            id=job,
            seconds=plan.every.total_seconds(),
            next_run_time=max(last_start + plan.every, now) if last_start and not is_due else now,
            max_instances=plan.overlap,
            coalesce=True,
            misfire_grace_time=None,
        )
        # Only now: a later request is heard, and an earlier one is found.
        async with self._database.transaction() as tx:
            if not is_due and await job_requests.any_waiting(tx, job):
                self._bring_forward(job)

    async def _pass_on_wakes(self, session: Session) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(TAKEOVER_SECONDS):
                await self._has_woken.wait()
        self._has_woken.clear()
        while self._woken:
            if not self._bring_forward(job := self._woken.pop()):
                await session.notify(_CHANNEL, job)

    def _bring_forward(self, job: str, delay: timedelta = timedelta()) -> bool:
        """Returns whether the job is ours."""
        if scheduled := self._scheduler.get_job(job):
            scheduled.modify(next_run_time=min(scheduled.next_run_time, self._clock() + delay))
        return scheduled is not None

    async def _attempt(self, job: Job) -> None:
        task = asyncio.current_task()
        assert task is not None
        self._running.add(task)
        try:
            self.runs.labels(job, await self._record(job)).inc()
        except asyncio.CancelledError:
            pass  # APScheduler would log a clean stop as a failure.
        except Exception as error:
            self.runs.labels(job, Ending.FAILED).inc()
            if is_outage(error):
                log.warning("The %s job waits for Postgres: %s", job, cause_of(error))
                self._bring_forward(job, POSTPONEMENT)
            elif isinstance(error, WinnowError):
                log.error(f"{_FAILED}: %s", job, error)
            else:
                log.exception(_FAILED, job)
        finally:
            self._running.discard(task)

    async def _record(self, job: Job) -> Ending:
        async with self._database.transaction() as tx:
            run_id = await job_runs.start(tx, job, self._clock())
        try:
            await self._plans[job].work()
        except RankingUnavailable:  # No failure of the job's: the watch reports it, once.
            self._bring_forward(job, POSTPONEMENT)
            async with self._database.transaction() as tx:
                await job_runs.postpone(tx, run_id)
            return Ending.POSTPONED
        except Exception as error:
            await self._finish(run_id, without_secrets(error))
            raise
        await self._finish(run_id, None)
        return Ending.DONE

    async def _finish(self, run_id: int, error: str | None) -> None:
        async with self._database.transaction() as tx:
            await job_runs.finish(tx, run_id, error, self._clock())


def without_secrets(error: Exception) -> str:
    """Only our own messages are written to be shown. A library's may quote an address or a key."""
    return str(error) if isinstance(error, WinnowError) else type(error).__name__
