"""The way in: /start with or without an invitation, /help, and blocking the bot."""

from aiogram import Bot, F, Router
from aiogram.enums import ChatMemberStatus, ChatType
from aiogram.filters import Command, CommandObject, CommandStart, MagicData
from aiogram.types import CallbackQuery, ChatMemberUpdated, Message, User

from bot.handlers.channels.joining import approval_screen, consent_screen
from bot.handlers.interests.phrase_book import PhraseBook
from bot.handlers.sources.packs import packs_screen
from bot.middleware.access import Access
from bot.ui.callback_data import OpenFeed, PhraseList
from bot.ui.layout import button, keyboard
from bot.ui.menus import menu, publish_menu, withdraw_admin_menu
from bot.ui.screens import Screen, if_possible
from bot.ui.translator import Translations, Translator
from recommender.interface import Recommender
from winnow.db.accounts import invites, readers
from winnow.db.accounts.readers import Reader
from winnow.db.content import channels, sources
from winnow.db.database import Database, Transaction
from winnow.ingest.starter_packs import StarterPack


def start_router() -> Router:
    """Also turns strangers and the banned away, so the routers after it can count on a reader."""
    router = Router()
    observers = router.message, router.callback_query, router.message_reaction
    for observer in observers:
        observer.register(refuse_banned, MagicData(F.reader.is_banned & ~F.is_admin))
    router.message.register(start, CommandStart(ignore_case=True))
    router.my_chat_member.register(on_block_or_unblock, F.chat.type == ChatType.PRIVATE)
    for observer in observers:
        observer.register(turn_away, MagicData(F.reader.is_(None)))
    router.message.register(show_help, Command("help", ignore_case=True))
    return router


async def start(
    message: Message,
    command: CommandObject,
    event_from_user: User,
    bot: Bot,
    reader: Reader | None,
    t: Translator,
    texts: Translations,
    access: Access,
    database: Database,
    recommender: Recommender,
    packs: list[StarterPack],
) -> None:
    async with database.transaction() as tx:
        if command.args:
            reader = await _redeem(tx, command.args, event_from_user, reader, t, access)
        offered = await channels.awaiting_consent(tx, event_from_user.id)
        screens = [consent_screen(channel, t) for channel in offered]
        if reader and access.is_admin(reader):
            screens += await _admin_tasks(tx, reader, t, packs)
    if reader and reader.is_banned and not access.is_admin(reader):
        screens = [Screen(t("banned"))]
    elif reader:
        screens.append(await _question(PhraseBook(reader, t, database, recommender, access.clock)))
    if access.is_admin(reader):
        await publish_menu(bot, texts, message.chat.id)
    elif reader:
        await withdraw_admin_menu(bot, message.chat.id)
    for screen in screens or [Screen(t("invite-invalid" if command.args else "invite-only"))]:
        await screen.send(bot, message.chat.id)


async def _redeem(
    tx: Transaction, token: str, user: User, reader: Reader | None, t: Translator, access: Access
) -> Reader | None:
    # Somebody who is already in does not use up an invitation meant for a friend.
    grant = await invites.redeem(
        tx, token, access.clock(), access.revocations, owner_only=reader is not None
    )
    if grant is None:
        return reader
    reader = await access.admit(tx, user, reader)
    if grant is invites.Grant.OWNER:
        await readers.make_owner(tx, reader.id)
    return await readers.get(tx, reader.id)


async def _admin_tasks(
    tx: Transaction, admin: Reader, t: Translator, packs: list[StarterPack]
) -> list[Screen]:
    screens = [approval_screen(channel, t) for channel in await channels.awaiting_approval(tx)]
    if not await sources.listing(tx, admin.id):
        screens.append(packs_screen(packs, t, t("packs-first-run")))
    return screens


async def _question(book: PhraseBook) -> Screen:
    await book.expect(PhraseList.INTERESTS)
    if (await book.preferences()).interests:
        return Screen(book.t("start-again"), keyboard([button(book.t("button-feed"), OpenFeed())]))
    return await book.topics_screen("start", [button(book.t("button-just-feed"), OpenFeed())])


async def refuse_banned(event: object, t: Translator) -> None:
    if isinstance(event, Message | CallbackQuery):
        await if_possible(event.answer(t("banned")))


async def turn_away(event: object, t: Translator, access: Access) -> None:
    if isinstance(event, Message | CallbackQuery) and event.from_user:
        key = "start-first" if access.lets_in(event.from_user) else "invite-only"
        await if_possible(event.answer(t(key)))


async def show_help(message: Message, t: Translator, is_admin: bool) -> None:
    commands = (f"/{item.command} — {item.description}" for item in menu(t, is_admin=is_admin))
    await message.answer(t("help", commands="\n".join(commands)))


async def on_block_or_unblock(change: ChatMemberUpdated, database: Database) -> None:
    blocked = change.new_chat_member.status == ChatMemberStatus.KICKED
    async with database.transaction() as tx:
        await readers.set_blocked_bot(tx, change.chat.id, blocked)
