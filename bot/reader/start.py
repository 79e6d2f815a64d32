"""The way in: /start with or without an invitation, /help, and blocking the bot."""

from aiogram import Bot, F, Router
from aiogram.enums import ChatMemberStatus, ChatType
from aiogram.filters import Command, CommandObject, CommandStart, MagicData
from aiogram.types import CallbackQuery, ChatMemberUpdated, Message, User

from bot.access import Access
from bot.admin.packs import packs_screen
from bot.buttons import OpenFeed, PhraseList
from bot.channels.joining import approval_screen, consent_screen
from bot.layout import button, keyboard
from bot.menus import menu, publish_menu, withdraw_admin_menu
from bot.screens import Screen, if_possible
from bot.texts import Say, Texts
from sources.starter_packs import StarterPack
from storage import channels, events, invites, readers, sources
from storage.database import Database, Transaction
from storage.readers import Reader


def start_router() -> Router:
    """Also turns strangers away, so the routers after it can count on a reader."""
    router = Router()
    router.message.register(start, CommandStart(ignore_case=True))
    router.my_chat_member.register(on_block_or_unblock, F.chat.type == ChatType.PRIVATE)
    for observer in (router.message, router.callback_query, router.message_reaction):
        observer.register(turn_away, MagicData(F.reader.is_(None)))
    router.message.register(show_help, Command("help", ignore_case=True))
    return router


async def start(
    message: Message,
    command: CommandObject,
    event_from_user: User,
    bot: Bot,
    reader: Reader | None,
    say: Say,
    texts: Texts,
    access: Access,
    database: Database,
    packs: list[StarterPack],
) -> None:
    async with database.transaction() as tx:
        if command.args:
            reader = await _redeem(tx, command.args, event_from_user, reader, say, access)
        offered = await channels.awaiting_consent(tx, event_from_user.id)
        screens = [consent_screen(channel, say) for channel in offered]
        if reader and access.is_admin(reader):
            screens += await _admin_tasks(tx, reader, say, packs)
        if reader:
            screens.append(await _question(tx, reader, say))
    if access.is_admin(reader):
        await publish_menu(bot, texts, message.chat.id)
    elif reader:
        await withdraw_admin_menu(bot, message.chat.id)
    for screen in screens or [Screen(say("invite-invalid" if command.args else "invite-only"))]:
        await screen.send(bot, message.chat.id)


async def _redeem(
    tx: Transaction, token: str, user: User, reader: Reader | None, say: Say, access: Access
) -> Reader | None:
    # Somebody who is already in does not use up an invitation meant for a friend.
    grant = await invites.redeem(tx, token, access.clock(), owner_only=reader is not None)
    if grant is None:
        return reader
    reader = await readers.admit(tx, user.id, say.language, access.clock())
    if grant is invites.Grant.OWNER:
        await readers.make_owner(tx, reader.id)
    return await readers.get(tx, reader.id)


async def _admin_tasks(
    tx: Transaction, admin: Reader, say: Say, packs: list[StarterPack]
) -> list[Screen]:
    screens = [approval_screen(channel, say) for channel in await channels.awaiting_approval(tx)]
    if not await sources.listing(tx, admin.id, with_catalogue=True):
        screens.append(packs_screen(packs, say, "packs-first-run"))
    return screens


async def _question(tx: Transaction, reader: Reader, say: Say) -> Screen:
    await readers.set_awaiting(tx, reader.id, PhraseList.INTERESTS)
    if (await events.preferences(tx, reader.id)).interests:
        question, shortcut = say("start-again"), say("button-feed")
    else:
        question, shortcut = say("start"), say("button-just-feed")
    return Screen(question, keyboard([button(shortcut, OpenFeed())]))


async def turn_away(event: object, say: Say) -> None:
    if isinstance(event, Message | CallbackQuery):
        await if_possible(event.answer(say("invite-only")))


async def show_help(message: Message, say: Say, is_admin: bool) -> None:
    commands = (f"/{item.command} — {item.description}" for item in menu(say, is_admin=is_admin))
    await message.answer(say("help", commands="\n".join(commands)))


async def on_block_or_unblock(change: ChatMemberUpdated, database: Database) -> None:
    blocked = change.new_chat_member.status == ChatMemberStatus.KICKED
    async with database.transaction() as tx:
        await readers.set_blocked_bot(tx, change.chat.id, blocked)
