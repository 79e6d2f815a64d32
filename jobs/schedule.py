import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from apscheduler.schedulers.asyncio import AsyncIOScheduler

log = logging.getLogger(__name__)


class Job(StrEnum):
    COLLECT = "collect"
    EMBED = "embed"
    PRUNE = "prune"


class Schedule:
    """Runs each job at start and then at its interval. APScheduler keeps the wall-clock time; all
    that a job has to remember is in Postgres."""

    def __init__(self) -> None:
        self._scheduler = AsyncIOScheduler(timezone=UTC)
        self._running: set[asyncio.Task[None]] = set()

    def add(
        self, job: Job, work: Callable[[], Awaitable[None]], every: timedelta, overlap: int = 1
    ) -> None:
        self._scheduler.add_job(
            self._attempt,
            "interval",
            args=(job, work),
            id=job,
            seconds=every.total_seconds(),
            next_run_time=datetime.now(UTC),
            max_instances=overlap,
            coalesce=True,
            misfire_grace_time=None,
        )

    def wake(self, job: Job) -> None:
        """Runs the job now, without waiting for its turn."""
        self._scheduler.modify_job(job, next_run_time=datetime.now(UTC))

    async def run(self) -> None:
        """Runs until cancelled, and returns only when the jobs under way have unwound."""
        self._scheduler.start()
        try:
            await asyncio.Event().wait()
        finally:
            self._scheduler.shutdown(wait=False)
            await asyncio.sleep(0)  # The shutdown, which cancels the jobs, is a callback.
            await asyncio.gather(*self._running, return_exceptions=True)

    async def _attempt(self, job: Job, work: Callable[[], Awaitable[None]]) -> None:
        task = asyncio.current_task()
        assert task is not None
        self._running.add(task)
        try:
            await work()
        except asyncio.CancelledError:
            pass  # APScheduler would log a clean stop as a failure.
        except Exception:
            log.exception("The %s job failed, and will run again at its next turn", job)
        finally:
            self._running.discard(task)
