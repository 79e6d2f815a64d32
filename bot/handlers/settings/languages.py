"""The languages that a reader reads."""

from aiogram import Router
from aiogram.types import CallbackQuery

from bot.context import ReaderContext
from bot.handlers.filters import with_page
from bot.ui.callback_data import ReadAllLanguages, SetLanguage, Setting, ShowLanguages, ShowSetting
from bot.ui.cards import CHOSEN
from bot.ui.formatting import language_name
from bot.ui.layout import NAME_UNITS, button, in_rows, keyboard, page_buttons, trim
from bot.ui.screens import Screen
from bot.ui.translator import Translator
from winnow.domain.events import Action
from winnow.services.paging import Page
from winnow.services.preferences import PreferenceService


def register(router: Router) -> None:
    router.callback_query.register(show_languages, ShowLanguages.filter(), with_page)
    router.callback_query.register(set_language, SetLanguage.filter())
    router.callback_query.register(read_all, ReadAllLanguages.filter())


async def show_languages(
    _: CallbackQuery, ctx: ReaderContext, preferences: PreferenceService, page_number: int = 0
) -> None:
    await ctx.show(_screen(*await preferences.languages(ctx.reader.id), page_number, ctx.t))


async def set_language(
    tap: CallbackQuery,
    callback_data: SetLanguage,
    ctx: ReaderContext,
    preferences: PreferenceService,
) -> None:
    action = Action.ADD_LANGUAGE if callback_data.is_read else Action.DROP_LANGUAGE
    await preferences.change(ctx.reader.id, [(action, callback_data.code)])
    await show_languages(tap, ctx, preferences, callback_data.page)


async def read_all(tap: CallbackQuery, ctx: ReaderContext, preferences: PreferenceService) -> None:
    chosen = (await preferences.get(ctx.reader.id)).languages
    await preferences.change(ctx.reader.id, ((Action.DROP_LANGUAGE, code) for code in chosen))
    await show_languages(tap, ctx, preferences)


def _screen(chosen: set[str], counts: dict[str, int], page_number: int, t: Translator) -> Screen:
    back = [button(t("button-settings"), ShowSetting(which=Setting.ALL))]
    if not counts:
        return Screen(t("languages-none"), keyboard(back))
    page = Page.of(sorted(counts, key=lambda code: (-counts[code], code)), page_number)
    toggles = (
        button(
            f"{CHOSEN if code in chosen else ''}{language_name(code, t)} · {counts[code]}",
            SetLanguage(code=code, is_read=code not in chosen, page=page.number),
        )
        for code in page.items
    )
    names = trim(", ".join(sorted(language_name(code, t) for code in chosen)), 10 * NAME_UNITS)
    return Screen(
        t("languages-chosen", names=names) if chosen else t("languages-all"),
        keyboard(
            *in_rows(toggles, 2),
            page_buttons(page, lambda number: ShowLanguages(page=number)),
            [button(t("button-all-languages"), ReadAllLanguages())] if chosen else [],
            back,
        ),
    )
