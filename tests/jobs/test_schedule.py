import asyncio
from contextlib import suppress
from datetime import timedelta

from jobs.schedule import Job, Schedule


async def test_a_failed_job_runs_again_and_a_stop_lets_it_unwind(caplog):
    steps = asyncio.Queue()

    async def work():
        if not caplog.records:
            raise RuntimeError("first turn")
        try:
            steps.put_nowait("began")
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0)
            steps.put_nowait("unwound")

    schedule = Schedule()
    schedule.add(Job.EMBED, work, timedelta(milliseconds=50))
    running = asyncio.create_task(schedule.run())
    assert await steps.get() == "began"
    running.cancel()
    with suppress(asyncio.CancelledError):
        await running
    assert steps.get_nowait() == "unwound"
    assert "The embed job failed" in caplog.text
