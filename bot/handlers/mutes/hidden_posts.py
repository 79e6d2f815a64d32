"""/why and /hidden: what keeps a post from a reader, and the ways to overrule it."""

from aiogram import Bot, Router
from aiogram.filters import Command, CommandObject
from aiogram.types import CallbackQuery, Message

from bot.delivery import Delivery
from bot.handlers.interests.phrase_book import PhraseBook, tag
from bot.ui.callback_data import (
    DropPhrase,
    PhraseList,
    SetDomainMuted,
    SetLanguage,
    SetSourceMuted,
    ShowAnyway,
    ShowHidden,
)
from bot.ui.formatting import domain_name, language_name
from bot.ui.layout import NAME_UNITS, Page, Row, button, keyboard, trim
from bot.ui.screens import Screen, if_possible
from bot.ui.translator import Translator
from winnow.db.accounts.readers import Reader
from winnow.db.content import headlines
from winnow.db.content.headlines import Headline
from winnow.domain.cards import Reason, Recommendation
from winnow.domain.explanations import HIDING, DropReason, Explanation
from winnow.ingest.addresses import find_addresses

HIDDEN_LISTED = 50


def hidden_posts_router() -> Router:
    router = Router()
    router.message.register(why_command, Command("why", ignore_case=True))
    router.message.register(hidden_command, Command("hidden", ignore_case=True))
    router.callback_query.register(show_page, ShowHidden.filter())
    router.callback_query.register(show_anyway, ShowAnyway.filter())
    return router


async def why_command(message: Message, command: CommandObject, bot: Bot, book: PhraseBook) -> None:
    t, link = book.t, next(iter(find_addresses(command.args or "")), None)
    if link is None:
        await message.answer(t("why-how"))
        return
    link = link if "://" in link else f"https://{link}"
    found = await _with_posts(book, [await book.recommender.explain(book.reader.id, link)])
    if not found:
        await message.answer(t(f"stage-{DropReason.UNKNOWN}"))
        return
    ((verdict, post),) = found
    buttons = keyboard(_overruling(verdict, post, t("button-show"), t))
    await Screen(_verdict_text(verdict, post, t), buttons).send(bot, message.chat.id)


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
    t: Translator,
    delivery: Delivery,
    inbox_id: int,
) -> None:
    pick = Recommendation(
        callback_data.post, Reason.REQUESTED, None, candidate_source="reader", model="none"
    )
    was_sent = await delivery.send_requested(bot, reader, t, inbox_id, pick)
    await if_possible(tap.answer(None if was_sent else t("hidden-unavailable")))


async def _with_posts(
    book: PhraseBook, verdicts: list[Explanation]
) -> list[tuple[Explanation, Headline]]:
    """Less those whose post is gone, or not this reader's to see."""
    async with book.database.transaction() as tx:
        posts = await headlines.of_posts(tx, book.reader.id, [one.post_id for one in verdicts])
    return [(one, posts[one.post_id]) for one in verdicts if one.post_id in posts]


async def _screen(book: PhraseBook, page_number: int) -> Screen:
    hidden = await _with_posts(book, await book.recommender.hidden(book.reader.id, HIDDEN_LISTED))
    t, page = book.t, Page.of(list(enumerate(hidden, 1)), page_number)
    paragraphs, rows = [t("hidden-title" if hidden else "hidden-none")], []
    for number, (verdict, post) in page.items:
        paragraphs.append(f"{number}. {_verdict_text(verdict, post, t)}")
        rows.append(_overruling(verdict, post, t("button-show-number", number=number), t))
    turners = page.turners(lambda number: ShowHidden(page=number))
    return Screen("\n\n".join(paragraphs), keyboard(*rows, turners))


def _cause(verdict: Explanation, post: Headline, t: Translator) -> str:
    cause = verdict.cause or ""
    match verdict.stage:
        case DropReason.MUTED_SOURCE:
            cause = post.source_title
        case DropReason.MUTED_DOMAIN:
            cause = domain_name(cause)
        case DropReason.LANGUAGE:
            cause = language_name(cause, t)
    return trim(cause, NAME_UNITS)


def _verdict_text(verdict: Explanation, post: Headline, t: Translator) -> str:
    fate = t(f"stage-{verdict.stage}", cause=_cause(verdict, post, t), place=verdict.place or 0)
    return f"{trim(post.title or post.source_title, 2 * NAME_UNITS)}\n{fate}"


def _overruling(verdict: Explanation, post: Headline, show_label: str, t: Translator) -> Row:
    """Shows this one post, or lifts the rule. Lifting leads to the rule's own list, with undo."""
    row = [button(show_label, ShowAnyway(post=post.post_id))] if verdict.stage in HIDING else []
    label, cause = t("button-allow", cause=_cause(verdict, post, t)), verdict.cause or ""
    match verdict.stage:
        case DropReason.MUTED_SOURCE:
            row.append(button(label, SetSourceMuted(source=post.source_id, is_muted=False)))
        case DropReason.MUTED_DOMAIN:
            row.append(button(label, SetDomainMuted(tag=tag(cause), is_muted=False)))
        case DropReason.MUTED_WORD | DropReason.MUTED_TOPIC:
            row.append(button(label, DropPhrase(of=PhraseList.EXCLUSIONS, tag=tag(cause), page=0)))
        case DropReason.LANGUAGE:
            row.append(button(label, SetLanguage(code=cause, is_read=True)))
    return row
