import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from time import monotonic

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from prometheus_client import Counter

from winnow.db.database import Database, Lock
from winnow.db.errors import cause_of, is_transient
from winnow.db.lock_session import LockSession, in_session
from winnow.db.operations import job_requests, job_runs
from winnow.db.operations.job_runs import LatestRun, RunStatus
from winnow.domain.clock import Clock
from winnow.domain.errors import OutOfMemory, RankingUnavailable, WinnowError

log = logging.getLogger(__name__)

TAKEOVER_SECONDS = 2
RECORDING_SECONDS = 2
POSTPONEMENT = timedelta(seconds=20)
FIRST_BACKOFF, LONGEST_BACKOFF = timedelta(minutes=1), timedelta(hours=6)
_CHANNEL = "winnow_jobs"
_ENDED = (RunStatus.DONE, RunStatus.FAILED, RunStatus.OUT_OF_MEMORY)
_FAILED = "The %s job failed, and will run again at its next turn"

Work = Callable[[], Awaitable[None]]


class Job(StrEnum):
    """The scheduled jobs, by the names under which their runs are stored."""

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
    """A job's work, its interval, and how many of its runs may overlap."""

    work: Work
    every: timedelta
    overlap: int


class Scheduler:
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
        self._held_until: dict[str, float] = {}
        """For jobs that keep crashing, by the monotonic clock."""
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

    async def _run_owned(self, session: LockSession) -> None:
        await session.listen(_CHANNEL, self._bring_forward)
        self._scheduler.start()
        try:
            while True:
                for job in self._plans:
                    is_ours = self._scheduler.get_job(job) is not None
                    if not is_ours and await session.try_lock(Lock.JOB.of(job)):
                        await self._take_over(job)
                    elif is_ours:  # In case the clock has been set back.
                        self._bring_forward(job, self._plans[job].every)
                await self._pass_on_wakes(session)
        finally:
            self._scheduler.remove_all_jobs()
            self._scheduler.shutdown(wait=False)
            await asyncio.sleep(0)  # The shutdown, which cancels the jobs, is a callback.
            await asyncio.gather(*self._running, return_exceptions=True)

    async def _take_over(self, job: Job) -> None:
        """A job that is new, overdue, cut short or asked for runs at once, unless it keeps
        crashing."""
        plan, now = self._plans[job], self._clock()
        async with self._database.transaction() as tx:
            await job_runs.close_open_runs(tx, job, now)
            last = (await job_runs.latest(tx)).get(job)
        due_at = now
        # A start in the future was noted by a wrong clock, and says nothing.
        if last and last.outcome in _ENDED and last.started_at <= now and job not in self._woken:
            due_at = max(last.started_at + plan.every, now)
        self._woken.discard(job)
        if backoff := _backoff(last, now):
            log.warning("The %s job keeps crashing, so it waits for %s", job, backoff)
            self._held_until[job] = monotonic() + backoff.total_seconds()
        self._scheduler.add_job(
            self._attempt,
            "interval",
            args=(job,),
            id=job,
            seconds=plan.every.total_seconds(),
            next_run_time=max(due_at, now + backoff),
            max_instances=plan.overlap,
            coalesce=True,
            misfire_grace_time=None,
        )
        # Only now: a later request is heard, and an earlier one is found.
        async with self._database.transaction() as tx:
            if due_at > now and await job_requests.any_waiting(tx, job):
                self._bring_forward(job)

    async def _pass_on_wakes(self, session: LockSession) -> None:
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
            held = timedelta(seconds=self._held_until.get(job, 0) - monotonic())
            if (time := self._clock() + max(delay, held)) < scheduled.next_run_time:
                scheduled.modify(next_run_time=time)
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
            self.runs.labels(job, RunStatus.FAILED).inc()
            if is_transient(error):
                log.warning("The %s job waits for Postgres: %s", job, cause_of(error))
                self._bring_forward(job, POSTPONEMENT)
            elif isinstance(error, WinnowError):
                log.error(f"{_FAILED}: %s", job, error)
            else:
                log.exception(_FAILED, job)
        finally:
            self._running.discard(task)

    async def _record(self, job: Job) -> RunStatus:
        async with self._database.transaction() as tx:
            run_id = await job_runs.start(tx, job, self._clock())
        try:
            await self._plans[job].work()
        except RankingUnavailable:  # No failure of the job's: the alert job reports it, once.
            self._bring_forward(job, POSTPONEMENT)
            return await self._finish(run_id, RunStatus.POSTPONED)
        except asyncio.CancelledError:  # Or a clean stop would pass for a crash.
            with suppress(Exception):
                await asyncio.wait_for(
                    self._finish(run_id, RunStatus.INTERRUPTED), RECORDING_SECONDS
                )
            raise
        except Exception as error:
            status = RunStatus.OUT_OF_MEMORY if isinstance(error, OutOfMemory) else RunStatus.FAILED
            await self._finish(run_id, status, without_secrets(error))
            if status is RunStatus.OUT_OF_MEMORY:
                self.wake(Job.WATCH)
            raise
        return await self._finish(run_id, RunStatus.DONE)

    async def _finish(self, run_id: int, status: RunStatus, error: str | None = None) -> RunStatus:
        async with self._database.transaction() as tx:
            await job_runs.finish(tx, run_id, status, self._clock(), error)
        return status


def _backoff(last: LatestRun | None, now: datetime) -> timedelta:
    """What is left of the wait. One crash may be chance; from the second, each doubles it."""
    if last is None or last.crashes < 2:
        return timedelta()
    wait = min(FIRST_BACKOFF * 2 ** min(last.crashes - 2, 20), LONGEST_BACKOFF)
    waited = max(now - (last.ended_at or now), timedelta())
    return timedelta(seconds=round(max(wait - waited, timedelta()).total_seconds()))


def without_secrets(error: Exception) -> str:
    """Only our own messages are written to be shown. A library's may quote an address or a key."""
    return str(error) if isinstance(error, WinnowError) else type(error).__name__
