import asyncio
from contextlib import AsyncExitStack

from aiogram.client.session.aiohttp import AiohttpSession
from aiogram.client.telegram import TelegramAPIServer
from aiogram.utils.token import TokenValidationError

from bot.serving import new_bot, serve
from bot.transport.polling import sign_in
from domain.errors import WinnowError
from storage.database import Lock
from winnow.fetching import open_fetcher
from winnow.services import build_services
from winnow.settings import Settings
from winnow.wiring import open_database, open_recommender


async def run(settings: Settings, token: str) -> None:
    api = TelegramAPIServer.from_base(str(settings.telegram_api_url))
    try:
        bot = new_bot(token, AiohttpSession(api=api))
    except TokenValidationError:
        raise WinnowError("WINNOW_BOT_TOKEN should look like 123456:ABC-DEF…") from None

    async with AsyncExitStack() as stack:
        await stack.enter_async_context(bot)
        fetcher = await stack.enter_async_context(open_fetcher(settings))
        await sign_in(bot)
        database = await stack.enter_async_context(open_database(settings))
        if not await stack.enter_async_context(database.claim(Lock.BOT)):
            raise WinnowError("Another Winnow is already running on this database.")
        recommender = await stack.enter_async_context(open_recommender(settings, database))
        services = build_services(settings, database, recommender, fetcher)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(services.schedule.run())
            tasks.create_task(serve(bot, services))
