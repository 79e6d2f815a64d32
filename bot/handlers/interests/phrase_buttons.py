"""The buttons under the lists of interests and exclusions."""

from aiogram import Router
from aiogram.types import CallbackQuery

from bot.context import ReaderContext
from bot.handlers.filters import own_draft
from bot.handlers.interests.views import phrases_in, phrases_screen, topics_screen
from bot.ui.callback_data import AddPhrase, AskForPhrases, DropPhrase, PhraseList, ShowPhrases, tag
from bot.ui.layout import button
from winnow.domain.events import Action
from winnow.services.preferences import PreferenceService

ADD = {PhraseList.INTERESTS: Action.ADD_INTEREST, PhraseList.EXCLUSIONS: Action.ADD_EXCLUSION}
DROP = {PhraseList.INTERESTS: Action.DROP_INTEREST, PhraseList.EXCLUSIONS: Action.DROP_EXCLUSION}


def register(router: Router) -> None:
    router.callback_query.register(show_page, ShowPhrases.filter())
    router.callback_query.register(ask, AskForPhrases.filter())
    router.callback_query.register(add, AddPhrase.filter(), own_draft)
    router.callback_query.register(drop, DropPhrase.filter())


async def show_page(
    _: CallbackQuery, callback_data: ShowPhrases, ctx: ReaderContext, preferences: PreferenceService
) -> None:
    of, page = callback_data.of, callback_data.page
    await ctx.show(await phrases_screen(ctx, preferences, of, page_number=page))


async def ask(
    _: CallbackQuery,
    callback_data: AskForPhrases,
    ctx: ReaderContext,
    preferences: PreferenceService,
) -> None:
    await ctx.expect(callback_data.of)
    await ctx.answer_tap()
    if callback_data.of is PhraseList.INTERESTS:
        await ctx.send(await topics_screen(ctx, preferences, "interests-ask"))
    else:
        await ctx.send(ctx.t("exclusions-ask"))


async def add(
    _: CallbackQuery,
    callback_data: AddPhrase,
    text: str,
    ctx: ReaderContext,
    preferences: PreferenceService,
) -> None:
    await preferences.change(ctx.reader.id, [(ADD[callback_data.to], text)])
    screen = await phrases_screen(ctx, preferences, callback_data.to, new=[text])
    if callback_data.in_place:
        await ctx.show(screen)
    else:
        await ctx.answer_tap()
        await ctx.send(screen)


async def drop(
    _: CallbackQuery, callback_data: DropPhrase, ctx: ReaderContext, preferences: PreferenceService
) -> None:
    of, undo = callback_data.of, []
    for phrase in phrases_in(await preferences.get(ctx.reader.id), of):
        if tag(phrase) == callback_data.tag:
            await preferences.change(ctx.reader.id, [(DROP[of], phrase)])
            undo.append(button(f"↩ {phrase}", AddPhrase(to=of, draft=await ctx.keep_draft(phrase))))
    await ctx.show(await phrases_screen(ctx, preferences, of, undo, page_number=callback_data.page))
