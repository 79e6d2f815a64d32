"""The way in: /start with or without an invitation, /help, and blocking the bot."""

from aiogram import Bot, F, Router
from aiogram.enums import ChatMemberStatus, ChatType
from aiogram.filters import Command, CommandObject, CommandStart, MagicData
from aiogram.types import CallbackQuery, ChatMemberUpdated, Message, User

from bot.context import ReaderContext
from bot.handlers.channels.joining import approval_screen, consent_screen
from bot.handlers.interests.views import topics_screen
from bot.handlers.sources.packs import packs_screen
from bot.middleware.access import sender_of
from bot.ui.callback_data import OpenFeed, PhraseList
from bot.ui.layout import button, keyboard
from bot.ui.menus import menu, publish_menu, withdraw_admin_menu
from bot.ui.screens import Screen, if_possible
from bot.ui.translator import Translations, Translator
from winnow.db.accounts.readers import Reader
from winnow.ingest.starter_packs import StarterPack
from winnow.services.accounts import AccountService
from winnow.services.conversation import ConversationService
from winnow.services.preferences import PreferenceService


def register(router: Router) -> None:
    """Also turns strangers and the banned away, so the routers after it can count on a reader."""
    observers = router.message, router.callback_query, router.message_reaction
    for observer in observers:
        observer.register(refuse_banned, MagicData(F.reader.is_banned & ~F.is_admin))
    router.message.register(start, CommandStart(ignore_case=True))
    router.my_chat_member.register(on_block_or_unblock, F.chat.type == ChatType.PRIVATE)
    for observer in observers:
        observer.register(turn_away, MagicData(F.reader.is_(None)))
    router.message.register(show_help, Command("help", ignore_case=True))


async def start(
    message: Message,
    command: CommandObject,
    event_from_user: User,
    bot: Bot,
    reader: Reader | None,
    t: Translator,
    inbox_id: int,
    texts: Translations,
    accounts: AccountService,
    conversation: ConversationService,
    preferences: PreferenceService,
    packs: list[StarterPack],
) -> None:
    found = await accounts.start(sender_of(event_from_user), reader, command.args)
    reader, is_admin = found.reader, accounts.is_admin(found.reader)
    screens = [consent_screen(channel, t) for channel in found.awaiting_consent]
    screens += [approval_screen(channel, t) for channel in found.awaiting_approval]
    if found.needs_sources:
        screens.append(packs_screen(packs, t, t("packs-first-run")))
    if reader and reader.is_banned and not is_admin:
        screens = [Screen(t("banned"))]
    elif reader:  # They may have become one only now, so the middleware had no `ctx` to give.
        ctx = ReaderContext(
            bot, reader, is_admin, t, inbox_id, accounts.clock(), None, conversation
        )
        screens.append(await _ask_for_interests(ctx, preferences))
    if is_admin:
        await publish_menu(bot, texts, message.chat.id)
    elif reader:
        await withdraw_admin_menu(bot, message.chat.id)
    for screen in screens or [Screen(t("invite-invalid" if command.args else "invite-only"))]:
        await screen.send(bot, message.chat.id)


async def _ask_for_interests(ctx: ReaderContext, preferences: PreferenceService) -> Screen:
    await ctx.expect(PhraseList.INTERESTS)
    if (await preferences.get(ctx.reader.id)).interests:
        return Screen(ctx.t("start-again"), keyboard([button(ctx.t("button-feed"), OpenFeed())]))
    skip = button(ctx.t("button-just-feed"), OpenFeed())
    return await topics_screen(ctx, preferences, "start", [skip])


async def refuse_banned(event: object, t: Translator) -> None:
    if isinstance(event, Message | CallbackQuery):
        await if_possible(event.answer(t("banned")))


async def turn_away(event: object, t: Translator, accounts: AccountService) -> None:
    if isinstance(event, Message | CallbackQuery) and event.from_user:
        key = "start-first" if accounts.lets_in(event.from_user.id) else "invite-only"
        await if_possible(event.answer(t(key)))


async def show_help(message: Message, t: Translator, is_admin: bool) -> None:
    commands = (f"/{item.command} — {item.description}" for item in menu(t, is_admin=is_admin))
    await message.answer(t("help", commands="\n".join(commands)))


async def on_block_or_unblock(change: ChatMemberUpdated, accounts: AccountService) -> None:
    blocked = change.new_chat_member.status == ChatMemberStatus.KICKED
    await accounts.set_blocked_bot(change.chat.id, blocked)
