"""The languages that a reader reads."""

from aiogram import Bot, Router
from aiogram.types import CallbackQuery

from bot.handlers.interests.phrase_book import PhraseBook
from bot.ui.callback_data import ReadAllLanguages, SetLanguage, Setting, ShowLanguages, ShowSetting
from bot.ui.cards import CHOSEN
from bot.ui.formatting import language_name
from bot.ui.layout import NAME_UNITS, Page, button, in_rows, keyboard, trim
from bot.ui.screens import Screen
from winnow.domain.events import Action


def languages_router() -> Router:
    router = Router()
    router.callback_query.register(show_page, ShowLanguages.filter())
    router.callback_query.register(set_language, SetLanguage.filter())
    router.callback_query.register(read_all, ReadAllLanguages.filter())
    return router


async def show_page(
    tap: CallbackQuery, callback_data: ShowLanguages, bot: Bot, book: PhraseBook
) -> None:
    await (await _screen(book, callback_data.page)).replace(bot, tap)


async def set_language(
    tap: CallbackQuery, callback_data: SetLanguage, bot: Bot, book: PhraseBook
) -> None:
    action = Action.ADD_LANGUAGE if callback_data.is_read else Action.DROP_LANGUAGE
    await book.change([(action, callback_data.code)])
    await (await _screen(book, callback_data.page)).replace(bot, tap)


async def read_all(tap: CallbackQuery, bot: Bot, book: PhraseBook) -> None:
    await book.change((Action.DROP_LANGUAGE, code) for code in (await book.preferences()).languages)
    await (await _screen(book, 0)).replace(bot, tap)


async def _screen(book: PhraseBook, page_number: int) -> Screen:
    t, chosen = book.t, (await book.preferences()).languages
    # A chosen language stays on the list after its last post has gone, or it could not be dropped.
    counts = dict.fromkeys(chosen, 0) | await book.recommender.languages(book.reader.id)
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
            page.turners(lambda number: ShowLanguages(page=number)),
            [button(t("button-all-languages"), ReadAllLanguages())] if chosen else [],
            back,
        ),
    )
