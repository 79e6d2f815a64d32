"""/invite, and /readers with its bans. An admin sees how much a reader reads, and never what."""

from datetime import datetime

from aiogram import Bot, Router
from aiogram.filters import Command
from aiogram.types import CallbackQuery, Message
from aiogram.utils.deep_linking import create_start_link

from bot.handlers.admin.callback_data import SetBanned, ShowReaders
from bot.middleware.access import Access
from bot.ui.cards import age
from bot.ui.layout import NAME_UNITS, PAGE_SIZE, Page, button, in_rows, keyboard, trim
from bot.ui.screens import Screen
from bot.ui.translator import Translator
from recommender.interface import Recommender
from winnow.db.accounts import invites, readers
from winnow.db.accounts.readers import Reader
from winnow.db.database import Database
from winnow.db.interactions import analytics
from winnow.db.interactions.analytics import RatingCounts


def readers_router() -> Router:
    router = Router()
    router.message.register(invite, Command("invite", ignore_case=True))
    router.message.register(readers_command, Command("readers", ignore_case=True))
    router.callback_query.register(show_page, ShowReaders.filter())
    router.callback_query.register(set_banned, SetBanned.filter())
    return router


async def invite(
    message: Message, bot: Bot, t: Translator, database: Database, access: Access
) -> None:
    async with database.transaction() as tx:
        token = await invites.create(tx, invites.Grant.READER, access.clock())
    link = await create_start_link(bot, token)
    await message.answer(t("invite-link", link=link, days=invites.LIFETIME.days))


async def readers_command(
    message: Message, bot: Bot, t: Translator, database: Database, access: Access
) -> None:
    await (await _screen(database, access, 0, t)).send(bot, message.chat.id)


async def show_page(
    tap: CallbackQuery,
    callback_data: ShowReaders,
    bot: Bot,
    t: Translator,
    database: Database,
    access: Access,
) -> None:
    await (await _screen(database, access, callback_data.page, t)).replace(bot, tap)


async def set_banned(
    tap: CallbackQuery,
    callback_data: SetBanned,
    bot: Bot,
    t: Translator,
    database: Database,
    access: Access,
    recommender: Recommender,
) -> None:
    screen = None
    async with database.transaction() as tx:
        for reader in await readers.among_ids(tx, [callback_data.reader]):
            if not callback_data.is_banned or (
                callback_data.confirmed and not access.is_admin(reader)
            ):
                await access.set_banned(tx, reader, callback_data.is_banned)
            elif not callback_data.confirmed:
                choices = [
                    button(
                        t("button-ban"),
                        callback_data.model_copy(update={"confirmed": True}),
                        "danger",
                    ),
                    button(t("button-cancel"), ShowReaders(page=callback_data.page)),
                ]
                screen = Screen(t("ban-ask", name=_full_name(reader)), keyboard(choices))
    await (screen or await _screen(database, access, callback_data.page, t)).replace(bot, tap)
    await recommender.refresh()


async def _screen(database: Database, access: Access, page_number: int, t: Translator) -> Screen:
    async with database.snapshot() as tx:
        last_seen = await analytics.last_seen(tx)
        page = Page.of(list(last_seen), page_number)
        listed = sorted(
            await readers.among_ids(tx, page.items), key=lambda r: page.items.index(r.id)
        )
        ratings = await analytics.by_reader(tx, page.items)
    numbered = list(enumerate(listed, page.number * PAGE_SIZE + 1))
    lines = [
        f"{number}. {_line(one, ratings.get(one.id, RatingCounts()), last_seen[one.id], access, t)}"
        for number, one in numbered
    ]
    toggles = (
        button(
            f"{'↩' if one.is_banned else '⛔'} {number}. {_name(one)}",
            SetBanned(reader=one.id, is_banned=not one.is_banned, page=page.number),
        )
        for number, one in numbered
        if one.is_banned or not access.is_admin(one)
    )
    return Screen(
        "\n".join([t("readers-title", count=len(last_seen)), *lines]),
        keyboard(*in_rows(toggles, 2), page.turners(lambda number: ShowReaders(page=number))),
    )


def _name(reader: Reader) -> str:
    return trim(reader.name, NAME_UNITS) or str(reader.telegram_id)


def _full_name(reader: Reader) -> str:
    """Anybody can take another's first name."""
    return f"{_name(reader)} ({reader.telegram_id})"


def _line(
    reader: Reader, ratings: RatingCounts, seen: datetime, access: Access, t: Translator
) -> str:
    holds = {
        "reader-admin": access.is_admin(reader),
        "reader-banned": reader.is_banned,
        "reader-left": reader.has_blocked_bot,
    }
    facts = [
        _full_name(reader),
        f"👍 {ratings.likes} 👎 {ratings.dislikes}",
        age(access.clock() - seen, t),
    ]
    return " · ".join([*facts, *(t(key) for key, is_true in holds.items() if is_true)])
