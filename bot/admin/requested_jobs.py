from aiogram.types import Message

from jobs.schedule import Job, Schedule
from storage import job_requests
from storage.database import Database
from storage.readers import Reader


async def request_job(
    job: Job, reply: str, message: Message, admin: Reader, database: Database, schedule: Schedule
) -> None:
    """Starts the job now. It tells the admin how it went."""
    await message.answer(reply)  # First, or the outcome could overtake it.
    async with database.transaction() as tx:
        await job_requests.add(tx, job, admin.id)
    schedule.wake(job)
