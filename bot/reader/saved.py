"""/saved."""

from aiogram import Bot, Router
from aiogram.filters import Command
from aiogram.types import CallbackQuery, Message

from bot.buttons import ShowSaved
from bot.headlines import posts_screen
from bot.screens import Screen
from bot.texts import Say
from storage import headlines
from storage.database import Database
from storage.readers import Reader


def saved_router() -> Router:
    router = Router()
    router.message.register(saved_command, Command("saved", ignore_case=True))
    router.callback_query.register(show_page, ShowSaved.filter())
    return router


async def saved_command(
    message: Message, bot: Bot, reader: Reader, say: Say, database: Database
) -> None:
    await (await _screen(database, reader, 0, say)).send(bot, message.chat.id)


async def show_page(
    tap: CallbackQuery,
    callback_data: ShowSaved,
    bot: Bot,
    reader: Reader,
    say: Say,
    database: Database,
) -> None:
    await (await _screen(database, reader, callback_data.page, say)).replace(bot, tap)


async def _screen(database: Database, reader: Reader, page_number: int, say: Say) -> Screen:
    async with database.transaction() as tx:
        saved = await headlines.saved(tx, reader.id)
    title = say("saved-title", count=len(saved))
    return posts_screen(title, saved, page_number, lambda number: ShowSaved(page=number))
