import asyncio
from contextlib import asynccontextmanager
from datetime import timedelta
from functools import partial

import pytest
import sqlalchemy as sa

from jobs.scheduler import Job, Scheduler
from tests.support.outages import drop_connections
from winnow.db import tables
from winnow.db.accounts import readers
from winnow.db.operations import job_requests, job_runs
from winnow.db.operations.job_runs import RunStatus
from winnow.domain.clock import system_clock
from winnow.domain.errors import RankingUnavailable

HOUR = timedelta(hours=1)


@pytest.fixture(autouse=True)
def quick_takeovers(monkeypatch):
    monkeypatch.setattr("jobs.scheduler.TAKEOVER_SECONDS", 0.02)
    monkeypatch.setattr("winnow.db.lock_session.RECONNECT_SECONDS", 0.02)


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

    schedule = Scheduler(database, system_clock)
    schedule.add(Job.EMBED, work, timedelta(milliseconds=50))
    async with running(schedule):
        assert await steps.get() == "began"
    assert steps.get_nowait() == "unwound"
    assert await runs(database, Job.EMBED) == [("failed", "RuntimeError"), ("interrupted", None)]


async def test_a_restart_runs_only_new_overdue_interrupted_and_woken_jobs(database):
    now, started = system_clock(), asyncio.Queue()
    async with database.transaction() as tx:
        for job, hours_ago in ((Job.PRUNE, 7), (Job.REINDEX, 1), (Job.COLLECT, 1)):
            run_id = await job_runs.start(tx, job, now - timedelta(hours=hours_ago))
            await job_runs.finish(tx, run_id, RunStatus.DONE, now)
        await job_runs.start(tx, Job.TRAIN, now)

    schedule = Scheduler(database, system_clock)
    for job in Job:
        schedule.add(job, partial(started.put, job), timedelta(hours=6))
    schedule.wake(Job.COLLECT)
    async with running(schedule):
        due = set(Job) - {Job.REINDEX}
        assert {await started.get() for _ in due} == due
    assert await runs(database, Job.REINDEX) == [("done", None)]
    assert (await runs(database, Job.TRAIN))[0][0] == "crashed"


async def test_a_busy_job_forgets_its_own_old_runs_only(database, monkeypatch):
    monkeypatch.setattr(job_runs, "RUNS_KEPT", 3)
    async with database.transaction() as tx:
        for job in (Job.TRAIN, *[Job.EMBED] * 5):
            await job_runs.start(tx, job, system_clock())
    assert [len(await runs(database, job)) for job in (Job.TRAIN, Job.EMBED)] == [1, 3]


def schedule_of(database, job, work):
    schedule = Scheduler(database, system_clock)
    schedule.add(job, work, HOUR)
    return schedule


def endless(steps, name):
    async def work():
        try:
            steps.put_nowait(f"{name} began")
            await asyncio.Event().wait()
        finally:
            steps.put_nowait(f"{name} stopped")

    return work


async def test_a_job_has_one_owner_and_then_an_heir(database):
    steps = asyncio.Queue()
    owner = asyncio.create_task(schedule_of(database, Job.TRAIN, endless(steps, "owner")).run())
    assert await steps.get() == "owner began"
    heir = schedule_of(database, Job.TRAIN, endless(steps, "heir"))
    heir.add(Job.PRUNE, partial(steps.put, "heir's own"), HOUR)
    async with running(heir):
        assert await steps.get() == "heir's own"
        assert await runs(database, Job.TRAIN) == [(None, None)]
        owner.cancel()
        assert [await steps.get(), await steps.get()] == ["owner stopped", "heir began"]
    assert await runs(database, Job.TRAIN) == [("interrupted", None)] * 2


async def test_a_wake_reaches_the_owner_from_a_process_without_the_job(database):
    started = asyncio.Queue()
    owner, other = Scheduler(database, system_clock), Scheduler(database, system_clock)
    owner.add(Job.TRAIN, partial(started.put, "ran"), HOUR, overlap=2)
    async with running(owner), running(other):
        await started.get()
        other.wake(Job.TRAIN)
        assert await started.get() == "ran"


async def test_a_request_made_while_nobody_owned_the_job_is_served_at_once(database):
    now, started = system_clock(), asyncio.Queue()
    async with database.transaction() as tx:
        await job_runs.finish(tx, await job_runs.start(tx, Job.TRAIN, now), RunStatus.DONE, now)
        await job_requests.add(tx, Job.TRAIN, (await readers.admit(tx, 1, "en", now)).id)
    async with running(schedule_of(database, Job.TRAIN, partial(started.put, "ran"))):
        assert await started.get() == "ran"


async def test_jobs_stop_when_their_locks_are_lost_and_start_again(database):
    steps = asyncio.Queue()
    async with running(schedule_of(database, Job.TRAIN, endless(steps, "job"))):
        assert await steps.get() == "job began"
        await drop_connections(database)
        assert [await steps.get(), await steps.get()] == ["job stopped", "job began"]


async def test_a_job_waits_quietly_for_the_ranking(database, monkeypatch, caplog):
    monkeypatch.setattr("jobs.scheduler.POSTPONEMENT", timedelta(milliseconds=20))
    outages, served = [RankingUnavailable()] * 4, asyncio.Event()

    async def work():
        if outages:
            raise outages.pop()
        served.set()

    schedule = Scheduler(database, system_clock)
    schedule.add(Job.REINDEX, work, HOUR, overlap=5)
    async with running(schedule):
        await served.wait()
    async with database.transaction() as tx:
        assert [run.failures_in_a_row for run in (await job_runs.latest(tx)).values()] == [0]
    assert (await runs(database, Job.REINDEX))[0] == ("postponed", None)
    assert not caplog.records


async def crash(database, job, times):
    async with database.transaction() as tx:
        for _ in range(times):
            await job_runs.close_open_runs(tx, job, system_clock())
            for _ in range(3):  # Runs that overlap die together.
                await job_runs.start(tx, job, system_clock())


async def test_a_job_that_keeps_crashing_waits_even_if_woken(database, caplog):
    await crash(database, Job.TRAIN, 4)
    await crash(database, Job.PRUNE, 1)
    started = asyncio.Queue()
    schedule = schedule_of(database, Job.TRAIN, partial(started.put, Job.TRAIN))
    schedule.add(Job.PRUNE, partial(started.put, Job.PRUNE), HOUR, overlap=2)
    async with running(schedule):
        for _ in range(3):
            assert await started.get() == Job.PRUNE
            schedule.wake(Job.TRAIN)
            schedule.wake(Job.PRUNE)
    assert "The train job keeps crashing, so it waits for 0:04:00" in caplog.text


async def test_the_wait_after_crashes_ends(database, monkeypatch):
    monkeypatch.setattr("jobs.scheduler.FIRST_BACKOFF", timedelta(seconds=1))
    await crash(database, Job.TRAIN, 2)
    started = asyncio.Queue()
    async with running(schedule_of(database, Job.TRAIN, partial(started.put, "ran"))):
        assert await started.get() == "ran"


async def test_a_run_noted_by_a_clock_that_was_ahead_delays_nothing(database):
    ahead, started = system_clock() + timedelta(days=2), asyncio.Queue()
    async with database.transaction() as tx:
        await job_runs.finish(tx, await job_runs.start(tx, Job.PRUNE, ahead), RunStatus.DONE, ahead)
    async with running(schedule_of(database, Job.PRUNE, partial(started.put, "ran"))):
        assert await started.get() == "ran"


async def test_jobs_go_on_when_the_clock_is_set_back_under_them(database):
    offsets, started = [timedelta(days=2)], asyncio.Queue()
    schedule = Scheduler(database, lambda: system_clock() + offsets[-1])
    schedule.add(Job.PRUNE, partial(started.put, "ran"), timedelta(milliseconds=100))
    async with running(schedule):
        while not schedule._scheduler.get_job(Job.PRUNE):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        offsets.append(timedelta())
        assert await started.get() == "ran"
