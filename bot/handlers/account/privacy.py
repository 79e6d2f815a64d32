"""/privacy, /export and /forget. They work for a banned reader too."""

from aiogram import Bot, F, Router
from aiogram.filters import Command, MagicData
from aiogram.types import BufferedInputFile, CallbackQuery, Message

from bot.middleware.access import Access
from bot.ui.callback_data import Forget
from bot.ui.layout import button, keyboard
from bot.ui.menus import withdraw_admin_menu
from bot.ui.screens import Screen, if_possible
from bot.ui.translator import Translator
from recommender.interface import Recommender
from winnow.db.accounts import reader_export
from winnow.db.accounts.readers import Reader
from winnow.db.database import Database


def privacy_router() -> Router:
    router, is_known = Router(), MagicData(F.reader.is_not(None))
    router.message.register(privacy, Command("privacy", ignore_case=True))
    router.message.register(export, Command("export", ignore_case=True), is_known)
    router.message.register(ask_to_forget, Command("forget", ignore_case=True), is_known)
    router.callback_query.register(forget, Forget.filter(), is_known)
    router.message.register(keep_nothing, Command("export", "forget", ignore_case=True))
    router.callback_query.register(keep_nothing, Forget.filter())
    return router


async def privacy(message: Message, t: Translator) -> None:
    await message.answer(t("privacy"))


async def keep_nothing(event: Message | CallbackQuery, t: Translator) -> None:
    await if_possible(event.answer(t("nothing-kept")))


async def export(message: Message, reader: Reader, t: Translator, database: Database) -> None:
    async with database.transaction() as tx:
        content = await reader_export.read(tx, reader.id)
    await message.answer_document(BufferedInputFile(content, "winnow.json"), caption=t("export"))


async def ask_to_forget(message: Message, bot: Bot, reader: Reader, t: Translator) -> None:
    choices = [
        button(t("button-forget"), Forget(reader=reader.id, is_sure=True), "danger"),
        button(t("button-cancel"), Forget(reader=reader.id, is_sure=False)),
    ]
    text = "\n\n".join([t("forget-ask"), *([t("forget-owner")] if reader.is_owner else [])])
    await Screen(text, keyboard(choices)).send(bot, message.chat.id)


async def forget(
    tap: CallbackQuery,
    callback_data: Forget,
    bot: Bot,
    reader: Reader,
    t: Translator,
    database: Database,
    recommender: Recommender,
    access: Access,
) -> None:
    # An old button must not erase the new life of somebody who came back.
    if not callback_data.is_sure or callback_data.reader != reader.id:
        await Screen(t("dismissed")).replace(bot, tap)
        return
    async with database.transaction() as tx:
        await access.forget(tx, reader)
    await Screen(t("forgotten")).replace(bot, tap)
    await withdraw_admin_menu(bot, reader.telegram_id)
    await recommender.refresh()
