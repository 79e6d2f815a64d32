from bot.context import ReaderContext
from jobs.scheduler import Job, Scheduler
from winnow.services.admin.models import ModelService


async def request_job(
    job: Job, reply_key: str, ctx: ReaderContext, models: ModelService, schedule: Scheduler
) -> None:
    """Starts the job now. It tells the admin how it went."""
    await ctx.send(ctx.t(reply_key))  # First, or the outcome could overtake it.
    await models.request_job(job, ctx.reader.id)
    schedule.wake(job)
