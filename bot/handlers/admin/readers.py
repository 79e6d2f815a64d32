"""/invite, and /readers with its bans. An admin sees how much a reader reads, and never what."""

from datetime import datetime

from aiogram import Bot, Router
from aiogram.filters import Command
from aiogram.types import CallbackQuery, Message, TelegramObject
from aiogram.utils.deep_linking import create_start_link

from bot.context import ReaderContext
from bot.handlers.admin.callback_data import SetBanned, ShowReaders
from bot.handlers.filters import with_page
from bot.ui.cards import age
from bot.ui.layout import NAME_UNITS, button, in_rows, keyboard, page_buttons, trim
from bot.ui.screens import Screen, confirm_screen
from bot.ui.translator import Translator
from recommender.interface import Recommender
from winnow.db.accounts import invites
from winnow.db.accounts.readers import Reader
from winnow.services.admin.moderation import ModerationService, ReaderActivity
from winnow.services.paging import PAGE_SIZE


def register(router: Router) -> None:
    router.message.register(invite, Command("invite", ignore_case=True))
    router.message.register(show_readers, Command("readers", ignore_case=True))
    router.callback_query.register(show_readers, ShowReaders.filter(), with_page)
    router.callback_query.register(set_banned, SetBanned.filter())


async def invite(message: Message, bot: Bot, t: Translator, moderation: ModerationService) -> None:
    link = await create_start_link(bot, await moderation.invite())
    await message.answer(t("invite-link", link=link, days=invites.LIFETIME.days))


async def show_readers(
    _: TelegramObject, ctx: ReaderContext, moderation: ModerationService, page_number: int = 0
) -> None:
    page, total = await moderation.list_readers(page_number)
    lines, toggles = [ctx.t("readers-title", count=total)], []
    for number, activity in enumerate(page.items, page.number * PAGE_SIZE + 1):
        lines.append(f"{number}. {_line(activity, ctx.t, ctx.now)}")
        if (reader := activity.reader).is_banned or not activity.is_admin:
            label = f"{'↩' if reader.is_banned else '⛔'} {number}. {_name(reader)}"
            toggle = SetBanned(reader=reader.id, is_banned=not reader.is_banned, page=page.number)
            toggles.append(button(label, toggle))
    pages = page_buttons(page, lambda number: ShowReaders(page=number))
    await ctx.show(Screen("\n".join(lines), keyboard(*in_rows(toggles, 2), pages)))


async def set_banned(
    tap: CallbackQuery,
    callback_data: SetBanned,
    ctx: ReaderContext,
    moderation: ModerationService,
    recommender: Recommender,
) -> None:
    must_ask = callback_data.is_banned and not callback_data.confirmed
    if not must_ask:
        await moderation.set_banned(callback_data.reader, callback_data.is_banned)
    if must_ask and (reader := await moderation.find_reader(callback_data.reader)):
        question = ctx.t("ban-ask", name=_full_name(reader))
        yes = callback_data.model_copy(update={"confirmed": True})
        no = ShowReaders(page=callback_data.page)
        await ctx.show(confirm_screen(ctx.t, question, "button-ban", yes, no))
    else:
        await show_readers(tap, ctx, moderation, callback_data.page)
    await recommender.refresh()


def _name(reader: Reader) -> str:
    return trim(reader.name, NAME_UNITS) or str(reader.telegram_id)


def _full_name(reader: Reader) -> str:
    """Anybody can take another's first name."""
    return f"{_name(reader)} ({reader.telegram_id})"


def _line(activity: ReaderActivity, t: Translator, now: datetime) -> str:
    reader, is_admin, ratings, last_seen = activity
    holds = {
        "reader-admin": is_admin,
        "reader-banned": reader.is_banned,
        "reader-left": reader.has_blocked_bot,
    }
    parts = [
        _full_name(reader),
        f"👍 {ratings.likes} 👎 {ratings.dislikes}",
        age(now - last_seen, t),
    ]
    return " · ".join([*parts, *(t(key) for key, is_true in holds.items() if is_true)])
