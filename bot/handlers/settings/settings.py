"""/settings: an overview with a button for each, and the two that need no screen of their own."""

from dataclasses import replace

from aiogram import F, Router
from aiogram.filters import Command
from aiogram.types import CallbackQuery, InlineKeyboardButton, TelegramObject

from bot.context import ReaderContext
from bot.handlers.settings.notification_texts import notification_params
from bot.ui.callback_data import ChooseLanguage, SetReplacing, Setting, ShowLanguages, ShowSetting
from bot.ui.formatting import language_name
from bot.ui.layout import NAME_UNITS, button, keyboard, trim
from bot.ui.screens import Screen
from bot.ui.translator import LANGUAGES, Translations
from winnow.services.accounts import AccountService
from winnow.services.preferences import PreferenceService


def register(router: Router) -> None:
    router.message.register(show_overview, Command("settings", ignore_case=True))
    router.callback_query.register(show_overview, ShowSetting.filter(F.which == Setting.ALL))
    router.callback_query.register(choose_language, ChooseLanguage.filter(F.code.in_(LANGUAGES)))
    router.callback_query.register(set_replacing, SetReplacing.filter())


async def choose_language(
    tap: CallbackQuery,
    callback_data: ChooseLanguage,
    ctx: ReaderContext,
    accounts: AccountService,
    preferences: PreferenceService,
    texts: Translations,
) -> None:
    await accounts.choose_language(ctx.reader, callback_data.code)
    await show_overview(tap, replace(ctx, t=texts[callback_data.code]), preferences)


async def set_replacing(
    tap: CallbackQuery,
    callback_data: SetReplacing,
    ctx: ReaderContext,
    accounts: AccountService,
    preferences: PreferenceService,
) -> None:
    reader = await accounts.set_replaces_cards(ctx.reader, callback_data.is_on)
    await show_overview(tap, replace(ctx, reader=reader), preferences)


async def show_overview(
    _: TelegramObject, ctx: ReaderContext, preferences: PreferenceService
) -> None:
    t, replaces = ctx.t, ctx.reader.replaces_cards
    read = sorted(
        language_name(code, t) for code in (await preferences.get(ctx.reader.id)).languages
    )
    text = t(
        "settings",
        **notification_params(ctx.reader.notifications, t, ctx.now),
        languages=trim(", ".join(read), 4 * NAME_UNITS) or t("settings-all-languages"),
        cards=t("cards-replace" if replaces else "cards-pile-up"),
    )

    def opener(which: Setting) -> InlineKeyboardButton:
        return button(t(f"button-{which}"), ShowSetting(which=which))

    others = (code for code in LANGUAGES if code != t.language)
    cards_label = t("button-pile-up" if replaces else "button-replace-cards")
    buttons = keyboard(
        [opener(Setting.DIGEST), opener(Setting.TIME_ZONE)],
        [opener(Setting.QUIET_HOURS), opener(Setting.PAUSE)],
        [button(t("button-post-languages"), ShowLanguages(page=0))],
        [button(cards_label, SetReplacing(is_on=not replaces))],
        [button(t(f"button-speak-{code}"), ChooseLanguage(code=code)) for code in others],
    )
    await ctx.show(Screen(text, buttons))
