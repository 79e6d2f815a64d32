"""/privacy, /export and /forget. They work for a banned reader too."""

from aiogram import F, Router
from aiogram.filters import Command, MagicData
from aiogram.types import BufferedInputFile, CallbackQuery, Message

from bot.context import ReaderContext
from bot.ui.callback_data import Forget
from bot.ui.menus import withdraw_admin_menu
from bot.ui.screens import Screen, confirm_screen, if_possible
from bot.ui.translator import Translator
from recommender.interface import Recommender
from winnow.services.accounts import AccountService


def register(router: Router) -> None:
    is_known = MagicData(F.reader.is_not(None))
    router.message.register(privacy, Command("privacy", ignore_case=True))
    router.message.register(export, Command("export", ignore_case=True), is_known)
    router.message.register(ask_to_forget, Command("forget", ignore_case=True), is_known)
    router.callback_query.register(forget, Forget.filter(), is_known)
    router.message.register(keep_nothing, Command("export", "forget", ignore_case=True))
    router.callback_query.register(keep_nothing, Forget.filter())


async def privacy(message: Message, t: Translator) -> None:
    await message.answer(t("privacy"))


async def keep_nothing(event: Message | CallbackQuery, t: Translator) -> None:
    await if_possible(event.answer(t("nothing-kept")))


async def export(message: Message, ctx: ReaderContext, accounts: AccountService) -> None:
    file = BufferedInputFile(await accounts.export(ctx.reader.id), "winnow.json")
    await message.answer_document(file, caption=ctx.t("export"))


async def ask_to_forget(_: Message, ctx: ReaderContext) -> None:
    t, reader = ctx.t, ctx.reader
    text = "\n\n".join([t("forget-ask"), *([t("forget-owner")] if reader.is_owner else [])])
    yes, no = Forget(reader=reader.id, is_sure=True), Forget(reader=reader.id, is_sure=False)
    await ctx.send(confirm_screen(t, text, "button-forget", yes, no))


async def forget(
    _: CallbackQuery,
    callback_data: Forget,
    ctx: ReaderContext,
    accounts: AccountService,
    recommender: Recommender,
) -> None:
    # An old button must not erase the new account of somebody who came back.
    if not callback_data.is_sure or callback_data.reader != ctx.reader.id:
        await ctx.show(Screen(ctx.t("dismissed")))
        return
    await accounts.forget(ctx.reader)
    await ctx.show(Screen(ctx.t("forgotten")))
    await withdraw_admin_menu(ctx.bot, ctx.reader.telegram_id)
    await recommender.refresh()
