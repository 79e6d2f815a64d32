"""Interests and exclusions that arrive as text."""

from aiogram import Bot, Router
from aiogram.filters import Command, CommandObject
from aiogram.types import CallbackQuery, Message

from bot.handlers.interests.phrase_book import Change, PhraseBook
from bot.ui.callback_data import ApplyText, Dismiss, JoinDoubt, PhraseList
from bot.ui.layout import NAME_UNITS, button, keyboard, trim
from bot.ui.screens import Screen, if_possible
from recommender.interests.parsing.parser import ParsedInterests, read_exclusions, read_interests
from winnow.domain.events import Action
from winnow.domain.phrases import phrase_key
from winnow.domain.preferences import Preferences

DOUBTS_OFFERED = 3


def typed_interests_router() -> Router:
    router = Router()
    router.message.register(interests_command, Command("interests", ignore_case=True))
    router.callback_query.register(apply_text, ApplyText.filter())
    router.callback_query.register(join_doubt, JoinDoubt.filter())
    return router


async def interests_command(
    message: Message, command: CommandObject, bot: Bot, book: PhraseBook
) -> None:
    if command.args and (reading := read_interests(command.args)):
        screen = await _accept(book, command.args, reading)
    else:
        screen = await book.asking_screen(PhraseList.INTERESTS)
    await screen.send(bot, message.chat.id)


async def answer_text(bot: Bot, book: PhraseBook, text: str) -> None:
    """Replies to a plain message. Unless it answers a question, it changes nothing unasked."""
    chat_id, question = book.reader.telegram_id, book.reader.awaiting
    if question == PhraseList.EXCLUSIONS:
        if not (phrases := read_exclusions(text)):
            await bot.send_message(chat_id, book.t("exclusions-ask"))
            return
        screen = await mute_phrases(book, phrases)
    elif not (reading := read_interests(text)):
        await (await book.topics_screen("not-understood")).send(bot, chat_id)
        return
    elif question or not _would_alter(await book.preferences(), reading):
        screen = await _accept(book, text, reading)
    else:
        screen = await confirmation(book, text, reading)
    await screen.send(bot, chat_id)
    # Last, so that an update that is handled again still answers the same question.
    await book.expect(None)


def _would_alter(preferences: Preferences, reading: ParsedInterests) -> bool:
    """Whether the reader has said something before, and this says something else."""
    return bool(preferences.interests or preferences.exclusions) and not (
        set(map(phrase_key, reading.interests)) <= preferences.interests.keys()
        and set(map(phrase_key, reading.exclusions)) <= preferences.exclusions.keys()
    )


async def confirmation(book: PhraseBook, text: str, reading: ParsedInterests) -> Screen:
    t, draft = book.t, await book.keep_draft(text)
    lines = [t("stray-text")]
    for key, phrases in (("interests", reading.interests), ("exclusions", reading.exclusions)):
        if phrases:
            lines.append(t(f"stray-{key}", phrases=trim(", ".join(phrases), 10 * NAME_UNITS)))
    choices = [button(t("button-add"), ApplyText(draft=draft, replace=False))]
    if reading.interests or reading.everything:
        choices.append(button(t("button-replace"), ApplyText(draft=draft, replace=True)))
    return Screen("\n".join(lines), keyboard(choices, [button(t("button-cancel"), Dismiss())]))


async def apply_text(
    tap: CallbackQuery, callback_data: ApplyText, bot: Bot, book: PhraseBook
) -> None:
    if (text := await book.draft(callback_data.draft)) is None:
        await if_possible(tap.answer(book.t("button-expired")))
        return
    screen = await _accept(
        book, text, read_interests(text), replace=callback_data.replace, is_confirmed=True
    )
    await screen.replace(bot, tap)


async def join_doubt(
    tap: CallbackQuery, callback_data: JoinDoubt, bot: Bot, book: PhraseBook
) -> None:
    """Turns `выпечка` without `глютена` back into the one interest `выпечка без глютена`."""
    doubts = read_interests(await book.draft(callback_data.draft) or "").doubts
    if not 0 <= callback_data.doubt < len(doubts):
        await if_possible(tap.answer(book.t("button-expired")))
        return
    doubt = doubts[callback_data.doubt]
    await book.change(
        [
            (Action.DROP_INTEREST, doubt.interest),
            (Action.DROP_EXCLUSION, doubt.exclusion),
            (Action.ADD_INTEREST, doubt.joined),
        ]
    )
    await (await book.screen_with(PhraseList.INTERESTS, [doubt.joined])).replace(bot, tap)


async def _accept(
    book: PhraseBook,
    text: str,
    reading: ParsedInterests,
    *,
    replace: bool = False,
    is_confirmed: bool = False,
) -> Screen:
    named = set(map(phrase_key, reading.interests + reading.exclusions))
    had = (await book.preferences()).interests
    others = [phrase for key, phrase in had.items() if key not in named]
    changes: list[Change] = [(Action.DROP_INTEREST, phrase) for phrase in others if replace]
    changes += [(Action.ADD_INTEREST, phrase) for phrase in reading.interests]
    changes += [(Action.ADD_EXCLUSION, phrase) for phrase in reading.exclusions]
    await book.change(changes)

    may_replace = others and not is_confirmed and (reading.interests or reading.everything)
    draft = await book.keep_draft(text) if reading.doubts or may_replace else 0
    corrections = [
        button(book.t("button-join", phrase=doubt.joined), JoinDoubt(draft=draft, doubt=index))
        for index, doubt in enumerate(reading.doubts[:DOUBTS_OFFERED])
    ]
    if may_replace:
        label = book.t("button-only-new" if reading.interests else "button-everything")
        corrections.append(button(label, ApplyText(draft=draft, replace=True)))
    return await book.screen_with(
        PhraseList.INTERESTS, reading.interests, *([one] for one in corrections)
    )


async def mute_phrases(book: PhraseBook, phrases: tuple[str, ...]) -> Screen:
    await book.change((Action.ADD_EXCLUSION, phrase) for phrase in phrases)
    return await book.screen_with(PhraseList.EXCLUSIONS, phrases)
