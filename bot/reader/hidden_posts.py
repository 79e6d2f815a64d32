"""/why and /hidden: what keeps a post from a reader, and the ways to overrule it."""

from aiogram import Bot, Router
from aiogram.filters import Command, CommandObject
from aiogram.types import CallbackQuery, Message

from bot.buttons import (
    DropPhrase,
    PhraseList,
    SetDomainMuted,
    SetLanguage,
    SetSourceMuted,
    ShowAnyway,
    ShowHidden,
)
from bot.delivery import Delivery
from bot.layout import NAME_UNITS, Page, Row, button, keyboard, trim
from bot.names import domain_name, language_name
from bot.reader.phrase_book import PhraseBook, tag
from bot.screens import Screen, if_possible
from bot.texts import Say
from domain.cards import Motive, Pick
from domain.verdicts import HIDING, Stage, Verdict
from sources.addresses import find_addresses
from storage import headlines
from storage.headlines import Headline
from storage.readers import Reader

HIDDEN_LISTED = 50


def hidden_posts_router() -> Router:
    router = Router()
    router.message.register(why_command, Command("why", ignore_case=True))
    router.message.register(hidden_command, Command("hidden", ignore_case=True))
    router.callback_query.register(show_page, ShowHidden.filter())
    router.callback_query.register(show_anyway, ShowAnyway.filter())
    return router


async def why_command(message: Message, command: CommandObject, bot: Bot, book: PhraseBook) -> None:
    say, link = book.say, next(iter(find_addresses(command.args or "")), None)
    if link is None:
        await message.answer(say("why-how"))
        return
    link = link if "://" in link else f"https://{link}"
    found = await _with_posts(book, [await book.recommender.explain(book.reader.id, link)])
    if not found:
        await message.answer(say(f"stage-{Stage.UNKNOWN}"))
        return
    ((verdict, post),) = found
    buttons = keyboard(_overruling(verdict, post, say("button-show"), say))
    await Screen(_verdict_text(verdict, post, say), buttons).send(bot, message.chat.id)


async def hidden_command(message: Message, bot: Bot, book: PhraseBook) -> None:
    await (await _screen(book, 0)).send(bot, message.chat.id)


async def show_page(
    tap: CallbackQuery, callback_data: ShowHidden, bot: Bot, book: PhraseBook
) -> None:
    await (await _screen(book, callback_data.page)).replace(bot, tap)


async def show_anyway(
    tap: CallbackQuery,
    callback_data: ShowAnyway,
    bot: Bot,
    reader: Reader,
    say: Say,
    delivery: Delivery,
    cause: int,
) -> None:
    pick = Pick(callback_data.post, Motive.REQUESTED, None, candidate_source="reader", model="none")
    was_sent = await delivery.send_requested(bot, reader, say, cause, pick)
    await if_possible(tap.answer(None if was_sent else say("hidden-unavailable")))


async def _with_posts(book: PhraseBook, verdicts: list[Verdict]) -> list[tuple[Verdict, Headline]]:
    """Less those whose post is gone, or not this reader's to see."""
    async with book.database.transaction() as tx:
        posts = await headlines.of_posts(tx, book.reader.id, [one.post_id for one in verdicts])
    return [(one, posts[one.post_id]) for one in verdicts if one.post_id in posts]


async def _screen(book: PhraseBook, page_number: int) -> Screen:
    hidden = await _with_posts(book, await book.recommender.hidden(book.reader.id, HIDDEN_LISTED))
    say, page = book.say, Page.of(list(enumerate(hidden, 1)), page_number)
    paragraphs, rows = [say("hidden-title" if hidden else "hidden-none")], []
    for number, (verdict, post) in page.items:
        paragraphs.append(f"{number}. {_verdict_text(verdict, post, say)}")
        rows.append(_overruling(verdict, post, say("button-show-number", number=number), say))
    turners = page.turners(lambda number: ShowHidden(page=number))
    return Screen("\n\n".join(paragraphs), keyboard(*rows, turners))


def _cause(verdict: Verdict, post: Headline, say: Say) -> str:
    cause = verdict.cause or ""
    match verdict.stage:
        case Stage.MUTED_SOURCE:
            cause = post.source_title
        case Stage.MUTED_DOMAIN:
            cause = domain_name(cause)
        case Stage.LANGUAGE:
            cause = language_name(cause, say)
    return trim(cause, NAME_UNITS)


def _verdict_text(verdict: Verdict, post: Headline, say: Say) -> str:
    fate = say(f"stage-{verdict.stage}", cause=_cause(verdict, post, say), place=verdict.place or 0)
    return f"{trim(post.title or post.source_title, 2 * NAME_UNITS)}\n{fate}"


def _overruling(verdict: Verdict, post: Headline, show_label: str, say: Say) -> Row:
    """Shows this one post, or lifts the rule. Lifting leads to the rule's own list, with undo."""
    row = [button(show_label, ShowAnyway(post=post.post_id))] if verdict.stage in HIDING else []
    label, cause = say("button-allow", cause=_cause(verdict, post, say)), verdict.cause or ""
    match verdict.stage:
        case Stage.MUTED_SOURCE:
            row.append(button(label, SetSourceMuted(source=post.source_id, is_muted=False)))
        case Stage.MUTED_DOMAIN:
            row.append(button(label, SetDomainMuted(tag=tag(cause), is_muted=False)))
        case Stage.MUTED_WORD | Stage.MUTED_TOPIC:
            row.append(button(label, DropPhrase(of=PhraseList.EXCLUSIONS, tag=tag(cause), page=0)))
        case Stage.LANGUAGE:
            row.append(button(label, SetLanguage(code=cause, is_read=True)))
    return row
