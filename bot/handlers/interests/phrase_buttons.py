"""The buttons under the lists of interests and exclusions."""

from aiogram import Bot, Router
from aiogram.types import CallbackQuery

from bot.handlers.interests.phrase_book import ADD, DROP, PhraseBook, phrases_in, tag
from bot.ui.callback_data import AddPhrase, AskForPhrases, DropPhrase, PhraseList, ShowPhrases
from bot.ui.layout import button
from bot.ui.screens import Screen, if_possible


def phrase_buttons_router() -> Router:
    router = Router()
    router.callback_query.register(show_page, ShowPhrases.filter())
    router.callback_query.register(ask, AskForPhrases.filter())
    router.callback_query.register(add, AddPhrase.filter())
    router.callback_query.register(drop, DropPhrase.filter())
    return router


async def show_page(
    tap: CallbackQuery, callback_data: ShowPhrases, bot: Bot, book: PhraseBook
) -> None:
    await (await book.screen(callback_data.of, page_number=callback_data.page)).replace(bot, tap)


async def ask(tap: CallbackQuery, callback_data: AskForPhrases, bot: Bot, book: PhraseBook) -> None:
    await book.expect(callback_data.of)
    await if_possible(tap.answer())
    if callback_data.of is PhraseList.INTERESTS:
        screen = await book.topics_screen("interests-ask")
    else:
        screen = Screen(book.t("exclusions-ask"))
    await screen.send(bot, tap.from_user.id)


async def add(tap: CallbackQuery, callback_data: AddPhrase, bot: Bot, book: PhraseBook) -> None:
    if (phrase := await book.draft(callback_data.draft)) is None:
        await if_possible(tap.answer(book.t("button-expired")))
        return
    await book.change([(ADD[callback_data.to], phrase)])
    screen = await book.screen_with(callback_data.to, [phrase])
    if callback_data.in_place:
        await screen.replace(bot, tap)
    else:
        await if_possible(tap.answer())
        await screen.send(bot, tap.from_user.id)


async def drop(tap: CallbackQuery, callback_data: DropPhrase, bot: Bot, book: PhraseBook) -> None:
    of, undo = callback_data.of, []
    for phrase in phrases_in(await book.preferences(), of):
        if tag(phrase) == callback_data.tag:
            await book.change([(DROP[of], phrase)])
            undo.append(
                button(f"↩ {phrase}", AddPhrase(to=of, draft=await book.keep_draft(phrase)))
            )
    await (await book.screen(of, undo, page_number=callback_data.page)).replace(bot, tap)
