import asyncio
from contextlib import asynccontextmanager
from datetime import timedelta
from functools import partial

import sqlalchemy as sa

from domain.clock import system_clock
from jobs.schedule import Job, Schedule
from storage import job_runs, tables


@asynccontextmanager
async def running(schedule):
    task = asyncio.create_task(schedule.run())
    yield
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)


async def runs(database, job):
    query = sa.select(*tables.job_runs.c["outcome", "error"]).filter_by(job=job)
    async with database.transaction() as tx:
        return list(map(tuple, await tx.execute(query.order_by(tables.job_runs.c.id))))


async def test_a_failed_job_runs_again_and_a_stop_lets_it_unwind(database, caplog):
    steps = asyncio.Queue()

    async def work():
        if "The embed job failed" not in caplog.text:
            raise RuntimeError("https://a.test/?key=hunter2")
        try:
            steps.put_nowait("began")
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0)
            steps.put_nowait("unwound")

    schedule = Schedule(database, system_clock)
    schedule.add(Job.EMBED, work, timedelta(milliseconds=50))
    async with running(schedule):
        assert await steps.get() == "began"
    assert steps.get_nowait() == "unwound"
    assert await runs(database, Job.EMBED) == [("failed", "RuntimeError"), (None, None)]


async def test_a_restart_runs_only_new_overdue_interrupted_and_woken_jobs(database):
    now, started = system_clock(), asyncio.Queue()
    async with database.transaction() as tx:
        for job, hours_ago in ((Job.PRUNE, 7), (Job.REINDEX, 1), (Job.COLLECT, 1)):
            run_id = await job_runs.start(tx, job, now - timedelta(hours=hours_ago))
            await job_runs.finish(tx, run_id, None, now)
        await job_runs.start(tx, Job.TRAIN, now)

    schedule = Schedule(database, system_clock)
    for job in Job:
        schedule.add(job, partial(started.put, job), timedelta(hours=6))
    schedule.wake(Job.COLLECT)
    async with running(schedule):
        due = set(Job) - {Job.REINDEX}
        assert {await started.get() for _ in due} == due
    assert await runs(database, Job.REINDEX) == [("done", None)]
    assert (await runs(database, Job.TRAIN))[0] == ("interrupted", None)


async def test_a_busy_job_forgets_its_own_old_runs_only(database, monkeypatch):
    monkeypatch.setattr(job_runs, "RUNS_KEPT", 3)
    async with database.transaction() as tx:
        for job in (Job.TRAIN, *[Job.EMBED] * 5):
            await job_runs.start(tx, job, system_clock())
    assert [len(await runs(database, job)) for job in (Job.TRAIN, Job.EMBED)] == [1, 3]
