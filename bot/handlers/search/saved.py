"""/saved."""

from aiogram import Bot, Router
from aiogram.filters import Command
from aiogram.types import CallbackQuery, Message

from bot.ui.callback_data import ShowSaved
from bot.ui.headlines import posts_screen
from bot.ui.screens import Screen
from bot.ui.translator import Translator
from winnow.db.accounts.readers import Reader
from winnow.db.content import headlines
from winnow.db.database import Database


def saved_router() -> Router:
    router = Router()
    router.message.register(saved_command, Command("saved", ignore_case=True))
    router.callback_query.register(show_page, ShowSaved.filter())
    return router


async def saved_command(
    message: Message, bot: Bot, reader: Reader, t: Translator, database: Database
) -> None:
    await (await _screen(database, reader, 0, t)).send(bot, message.chat.id)


async def show_page(
    tap: CallbackQuery,
    callback_data: ShowSaved,
    bot: Bot,
    reader: Reader,
    t: Translator,
    database: Database,
) -> None:
    await (await _screen(database, reader, callback_data.page, t)).replace(bot, tap)


async def _screen(database: Database, reader: Reader, page_number: int, t: Translator) -> Screen:
    async with database.transaction() as tx:
        saved = await headlines.saved(tx, reader.id)
    title = t("saved-title", count=len(saved))
    return posts_screen(title, saved, page_number, lambda number: ShowSaved(page=number))
