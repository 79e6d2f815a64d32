"""Interests and exclusions that arrive as text."""

from aiogram import Router
from aiogram.filters import Command, CommandObject
from aiogram.types import CallbackQuery, Message

from bot.context import ReaderContext
from bot.handlers.filters import own_draft
from bot.handlers.interests.views import ask_for_phrases, phrases_screen, topics_screen
from bot.ui.callback_data import ApplyText, Dismiss, JoinDoubt, PhraseList
from bot.ui.layout import NAME_UNITS, button, keyboard, trim
from bot.ui.screens import Screen
from recommender.interests.parsing.parser import ParsedInterests, read_exclusions, read_interests
from winnow.domain.events import Action
from winnow.domain.phrases import phrase_key
from winnow.domain.preferences import Preferences
from winnow.services.preferences import PreferenceService

DOUBTS_OFFERED = 3


def register(router: Router) -> None:
    router.message.register(interests_command, Command("interests", ignore_case=True))
    router.callback_query.register(apply_text, ApplyText.filter(), own_draft)
    router.callback_query.register(join_doubt, JoinDoubt.filter(), own_draft)


async def interests_command(
    _: Message, command: CommandObject, ctx: ReaderContext, preferences: PreferenceService
) -> None:
    if command.args and (parsed := read_interests(command.args)):
        await ctx.send(await _accept(ctx, preferences, command.args, parsed))
    else:
        await ask_for_phrases(ctx, preferences, PhraseList.INTERESTS)


async def answer_text(
    _: Message, text: str, ctx: ReaderContext, preferences: PreferenceService
) -> None:
    """Replies to a plain message. Unless it answers a question, it changes nothing unasked."""
    question = ctx.reader.awaiting
    if question == PhraseList.EXCLUSIONS:
        if not (phrases := read_exclusions(text)):
            await ctx.send(ctx.t("exclusions-ask"))
            return
        await mute_phrases(ctx, preferences, phrases)
    elif not (parsed := read_interests(text)):
        await ctx.send(await topics_screen(ctx, preferences, "not-understood"))
        return
    elif question or not _would_alter(await preferences.get(ctx.reader.id), parsed):
        await ctx.send(await _accept(ctx, preferences, text, parsed))
    else:
        await ctx.send(await confirmation(ctx, text, parsed))
    # Last, so that an update that is handled again still answers the same question.
    await ctx.expect(None)


def _would_alter(preferences: Preferences, parsed: ParsedInterests) -> bool:
    """Whether the reader has said something before, and this says something else."""
    return bool(preferences.interests or preferences.exclusions) and not (
        set(map(phrase_key, parsed.interests)) <= preferences.interests.keys()
        and set(map(phrase_key, parsed.exclusions)) <= preferences.exclusions.keys()
    )


async def confirmation(ctx: ReaderContext, text: str, parsed: ParsedInterests) -> Screen:
    t, draft = ctx.t, await ctx.keep_draft(text)
    lines = [t("stray-text")]
    for key, phrases in (("interests", parsed.interests), ("exclusions", parsed.exclusions)):
        if phrases:
            lines.append(t(f"stray-{key}", phrases=trim(", ".join(phrases), 10 * NAME_UNITS)))
    choices = [button(t("button-add"), ApplyText(draft=draft, replace=False))]
    if parsed.interests or parsed.everything:
        choices.append(button(t("button-replace"), ApplyText(draft=draft, replace=True)))
    return Screen("\n".join(lines), keyboard(choices, [button(t("button-cancel"), Dismiss())]))


async def apply_text(
    _: CallbackQuery,
    callback_data: ApplyText,
    text: str,
    ctx: ReaderContext,
    preferences: PreferenceService,
) -> None:
    await ctx.show(await _accept(ctx, preferences, text, read_interests(text), callback_data))


async def join_doubt(
    _: CallbackQuery,
    callback_data: JoinDoubt,
    text: str,
    ctx: ReaderContext,
    preferences: PreferenceService,
) -> None:
    """Turns `выпечка` without `глютена` back into the one interest `выпечка без глютена`."""
    doubts = read_interests(text).doubts
    if not 0 <= callback_data.doubt < len(doubts):
        await ctx.answer_tap(ctx.t("button-expired"))
        return
    doubt = doubts[callback_data.doubt]
    dropped = (Action.DROP_INTEREST, doubt.interest), (Action.DROP_EXCLUSION, doubt.exclusion)
    await preferences.change(ctx.reader.id, [*dropped, (Action.ADD_INTEREST, doubt.joined)])
    await ctx.show(await phrases_screen(ctx, preferences, PhraseList.INTERESTS, new=[doubt.joined]))


async def _accept(
    ctx: ReaderContext,
    preferences: PreferenceService,
    text: str,
    parsed: ParsedInterests,
    choice: ApplyText | None = None,
) -> Screen:
    """`choice` is the reader's, if they have been asked whether to add or to replace."""
    interests, replace = parsed.interests, choice is not None and choice.replace
    others = await preferences.add_phrases(
        ctx.reader.id, interests, parsed.exclusions, replace=replace
    )
    may_replace = others and choice is None and (interests or parsed.everything)
    draft = await ctx.keep_draft(text) if parsed.doubts or may_replace else 0
    corrections = [
        [button(ctx.t("button-join", phrase=doubt.joined), JoinDoubt(draft=draft, doubt=index))]
        for index, doubt in enumerate(parsed.doubts[:DOUBTS_OFFERED])
    ]
    if may_replace:
        label = ctx.t("button-only-new" if interests else "button-everything")
        corrections.append([button(label, ApplyText(draft=draft, replace=True))])
    return await phrases_screen(ctx, preferences, PhraseList.INTERESTS, *corrections, new=interests)


async def mute_phrases(
    ctx: ReaderContext, preferences: PreferenceService, phrases: tuple[str, ...]
) -> None:
    await preferences.change(ctx.reader.id, ((Action.ADD_EXCLUSION, one) for one in phrases))
    await ctx.send(await phrases_screen(ctx, preferences, PhraseList.EXCLUSIONS, new=phrases))
