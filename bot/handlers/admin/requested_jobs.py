from aiogram.types import Message

from jobs.scheduler import Job, Scheduler
from winnow.db.accounts.readers import Reader
from winnow.db.database import Database
from winnow.db.operations import job_requests


async def request_job(
    job: Job, reply: str, message: Message, admin: Reader, database: Database, schedule: Scheduler
) -> None:
    """Starts the job now. It tells the admin how it went."""
    await message.answer(reply)  # First, or the outcome could overtake it.
    async with database.transaction() as tx:
        await job_requests.add(tx, job, admin.id)
    schedule.wake(job)
