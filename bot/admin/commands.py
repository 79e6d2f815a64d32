from dataclasses import asdict

from aiogram import Bot, Router
from aiogram.filters import Command
from aiogram.types import Message
from aiogram.utils.deep_linking import create_start_link

from bot.texts import Say
from domain.clock import Clock
from recommender.interface import Recommender
from storage import invites, totals
from storage.database import Database


def commands_router() -> Router:
    router = Router()
    router.message.register(status, Command("status", ignore_case=True))
    router.message.register(invite, Command("invite", ignore_case=True))
    return router


async def status(
    message: Message, say: Say, database: Database, recommender: Recommender, clock: Clock
) -> None:
    async with database.transaction() as tx:
        figures = await totals.read(tx, clock())
    megabytes = round(figures.database_bytes / 2**20)
    backlog = await recommender.backlog()
    await message.answer(say("status", **asdict(figures), megabytes=megabytes, backlog=backlog))


async def invite(message: Message, bot: Bot, say: Say, database: Database, clock: Clock) -> None:
    async with database.transaction() as tx:
        token = await invites.create(tx, invites.Grant.READER, clock())
    link = await create_start_link(bot, token)
    await message.answer(say("invite-link", link=link, days=invites.LIFETIME.days))
