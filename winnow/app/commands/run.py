import asyncio
from contextlib import AsyncExitStack

from bot.transport.polling import wait_for_telegram
from jobs.scheduler import Job
from winnow.app.settings import Settings
from winnow.app.wiring.database import open_database
from winnow.app.wiring.failover import open_failover
from winnow.app.wiring.fetching import open_fetcher
from winnow.app.wiring.receiving import serve, webhook_of
from winnow.app.wiring.services import build_services
from winnow.app.wiring.telegram import open_bot


async def run(settings: Settings) -> None:
    webhook_of(settings)  # Before anything is started.
    async with AsyncExitStack() as stack:
        bot = await stack.enter_async_context(open_bot(settings))
        fetcher = await stack.enter_async_context(open_fetcher(settings))
        await wait_for_telegram(bot)
        database = await stack.enter_async_context(open_database(settings))

        async def on_change() -> None:
            services.schedule.wake(Job.WATCH)

        recommender = await stack.enter_async_context(open_failover(settings, database, on_change))
        services = build_services(settings, database, recommender, fetcher)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(serve(settings, bot, services))
            tasks.create_task(services.schedule.run())
