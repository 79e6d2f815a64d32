"""Command menus, by role and language."""

from aiogram import Bot
from aiogram.types import BotCommand, BotCommandScopeAllPrivateChats, BotCommandScopeChat

from bot.ui.screens import if_possible
from bot.ui.translator import LANGUAGES, Translations, Translator

READER_COMMANDS = (
    *("feed", "interests", "mute", "search", "saved", "sources", "digest", "pause", "stats"),
    *("settings", "hidden", "why", "privacy", "export", "forget", "help"),
)
ADMIN_COMMANDS = (
    *("status", "invite", "readers", "reports", "broadcast"),
    *("models", "retrain", "rollback", "evaluate", "experiment"),
)


def menu(t: Translator, *, is_admin: bool) -> list[BotCommand]:
    # Telegram shows only the narrowest scope's list, so an admin's repeats the reader's.
    names = READER_COMMANDS + ADMIN_COMMANDS if is_admin else READER_COMMANDS
    return [BotCommand(command=name, description=t(f"command-{name}")) for name in names]


async def publish_menu(bot: Bot, texts: Translations, admin_chat_id: int | None = None) -> None:
    """Sets the menu of all readers, or of one admin who has started the bot."""
    is_admin = admin_chat_id is not None
    scope = (
        BotCommandScopeAllPrivateChats()
        if admin_chat_id is None
        else BotCommandScopeChat(chat_id=admin_chat_id)
    )
    for language, t in texts.items():
        await if_possible(bot.set_my_commands(menu(t, is_admin=is_admin), scope, _code(language)))


async def withdraw_admin_menu(bot: Bot, chat_id: int) -> None:
    """Does nothing to a reader who never had one."""
    scope = BotCommandScopeChat(chat_id=chat_id)
    for language in LANGUAGES:
        await if_possible(bot.delete_my_commands(scope, _code(language)))


def _code(language: str) -> str | None:
    """The first language's menu is the one for all languages that have none."""
    return None if language == LANGUAGES[0] else language
