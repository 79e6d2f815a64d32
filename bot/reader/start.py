"""The way in: /start with or without an invitation, /help, and blocking the bot."""

from aiogram import Bot, F, Router
from aiogram.enums import ChatMemberStatus, ChatType
from aiogram.filters import Command, CommandObject, CommandStart, MagicData
from aiogram.types import CallbackQuery, ChatMemberUpdated, Message, User

from bot.access import Access
from bot.buttons import OpenFeed, PhraseList
from bot.channels.joining import approval_screen, consent_screen
from bot.layout import button, keyboard
from bot.menus import menu, publish_menu, withdraw_admin_menu
from bot.reader.packs import packs_screen
from bot.reader.phrase_book import PhraseBook
from bot.screens import Screen, if_possible
from bot.texts import Say, Texts
from recommender.interface import Recommender
from sources.starter_packs import StarterPack
from storage import channels, invites, readers, sources
from storage.database import Database, Transaction
from storage.readers import Reader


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
    say: Say,
    texts: Texts,
    access: Access,
    database: Database,
    recommender: Recommender,
    packs: list[StarterPack],
) -> None:
    async with database.transaction() as tx:
        if command.args:
            reader = await _redeem(tx, command.args, event_from_user, reader, say, access)
        offered = await channels.awaiting_consent(tx, event_from_user.id)
        screens = [consent_screen(channel, say) for channel in offered]
        if reader and access.is_admin(reader):
            screens += await _admin_tasks(tx, reader, say, packs)
    if reader and reader.is_banned and not access.is_admin(reader):
        screens = [Screen(say("banned"))]
    elif reader:
        screens.append(
            await _question(PhraseBook(reader, say, database, recommender, access.clock))
        )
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
    tx: Transaction, admin: Reader, say: Say, packs: list[StarterPack]
) -> list[Screen]:
    screens = [approval_screen(channel, say) for channel in await channels.awaiting_approval(tx)]
    if not await sources.listing(tx, admin.id):
        screens.append(packs_screen(packs, say, say("packs-first-run")))
    return screens


async def _question(book: PhraseBook) -> Screen:
    await book.expect(PhraseList.INTERESTS)
    if (await book.preferences()).interests:
        return Screen(
            book.say("start-again"), keyboard([button(book.say("button-feed"), OpenFeed())])
        )
    return await book.topics_screen("start", [button(book.say("button-just-feed"), OpenFeed())])


async def refuse_banned(event: object, say: Say) -> None:
    if isinstance(event, Message | CallbackQuery):
        await if_possible(event.answer(say("banned")))


async def turn_away(event: object, say: Say, access: Access) -> None:
    if isinstance(event, Message | CallbackQuery) and event.from_user:
        key = "start-first" if access.lets_in(event.from_user) else "invite-only"
        await if_possible(event.answer(say(key)))


async def show_help(message: Message, say: Say, is_admin: bool) -> None:
    commands = (f"/{item.command} — {item.description}" for item in menu(say, is_admin=is_admin))
    await message.answer(say("help", commands="\n".join(commands)))


async def on_block_or_unblock(change: ChatMemberUpdated, database: Database) -> None:
    blocked = change.new_chat_member.status == ChatMemberStatus.KICKED
    async with database.transaction() as tx:
        await readers.set_blocked_bot(tx, change.chat.id, blocked)
