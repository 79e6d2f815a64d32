"""/settings: an overview with a button for each, and the two that need no screen of their own."""

from dataclasses import replace

from aiogram import Bot, F, Router
from aiogram.filters import Command
from aiogram.types import CallbackQuery, InlineKeyboardButton, Message

from bot.handlers.interests.phrase_book import PhraseBook
from bot.handlers.settings.notification_texts import routine_facts
from bot.ui.callback_data import ChooseLanguage, SetReplacing, Setting, ShowLanguages, ShowSetting
from bot.ui.formatting import language_name
from bot.ui.layout import NAME_UNITS, button, keyboard, trim
from bot.ui.screens import Screen
from bot.ui.translator import LANGUAGES, Translations
from winnow.db.accounts import readers


def settings_router() -> Router:
    router = Router()
    router.message.register(settings_command, Command("settings", ignore_case=True))
    router.callback_query.register(show_overview, ShowSetting.filter(F.which == Setting.ALL))
    router.callback_query.register(choose_language, ChooseLanguage.filter(F.code.in_(LANGUAGES)))
    router.callback_query.register(set_replacing, SetReplacing.filter())
    return router


async def settings_command(message: Message, bot: Bot, book: PhraseBook) -> None:
    await (await overview(book)).send(bot, message.chat.id)


async def show_overview(tap: CallbackQuery, bot: Bot, book: PhraseBook) -> None:
    await (await overview(book)).replace(bot, tap)


async def choose_language(
    tap: CallbackQuery,
    callback_data: ChooseLanguage,
    bot: Bot,
    book: PhraseBook,
    texts: Translations,
) -> None:
    # Going back to Telegram's own language means following it again.
    code = callback_data.code
    async with book.database.transaction() as tx:
        chosen = None if code == book.reader.telegram_language else code
        await readers.choose_language(tx, book.reader.id, chosen)
    await (await overview(replace(book, t=texts[code]))).replace(bot, tap)


async def set_replacing(
    tap: CallbackQuery, callback_data: SetReplacing, bot: Bot, book: PhraseBook
) -> None:
    async with book.database.transaction() as tx:
        await readers.set_replaces_cards(tx, book.reader.id, callback_data.is_on)
    reader = replace(book.reader, replaces_cards=callback_data.is_on)
    await (await overview(replace(book, reader=reader))).replace(bot, tap)


async def overview(book: PhraseBook) -> Screen:
    t, replaces = book.t, book.reader.replaces_cards
    read = sorted(language_name(code, t) for code in (await book.preferences()).languages)
    text = t(
        "settings",
        **routine_facts(book.reader.routine, t, book.clock()),
        languages=trim(", ".join(read), 4 * NAME_UNITS) or t("settings-all-languages"),
        cards=t("cards-replace" if replaces else "cards-pile-up"),
    )

    def opener(which: Setting) -> InlineKeyboardButton:
        return button(t(f"button-{which}"), ShowSetting(which=which))

    others = (code for code in LANGUAGES if code != t.language)
    return Screen(
        text,
        keyboard(
            [opener(Setting.DIGEST), opener(Setting.TIME_ZONE)],
            [opener(Setting.QUIET_HOURS), opener(Setting.PAUSE)],
            [button(t("button-post-languages"), ShowLanguages(page=0))],
            [
                button(
                    t("button-pile-up" if replaces else "button-replace-cards"),
                    SetReplacing(is_on=not replaces),
                )
            ],
            [button(t(f"button-speak-{code}"), ChooseLanguage(code=code)) for code in others],
        ),
    )
