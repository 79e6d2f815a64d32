"""/why and /hidden: what keeps a post from a reader, and the ways to overrule it."""

from aiogram import Router
from aiogram.filters import Command, CommandObject
from aiogram.types import CallbackQuery, Message, TelegramObject

from bot.context import ReaderContext
from bot.delivery import Delivery
from bot.handlers.filters import with_page
from bot.ui.callback_data import (
    DropPhrase,
    PhraseList,
    SetDomainMuted,
    SetLanguage,
    SetSourceMuted,
    ShowAnyway,
    ShowHidden,
    tag,
)
from bot.ui.formatting import domain_name, language_name
from bot.ui.layout import NAME_UNITS, Row, button, keyboard, page_buttons, trim
from bot.ui.screens import Screen
from bot.ui.translator import Translator
from winnow.db.content.headlines import Headline
from winnow.domain.cards import Reason
from winnow.domain.explanations import HIDING, DropReason, Explanation
from winnow.ingest.addresses import find_addresses
from winnow.services.paging import Page
from winnow.services.search import SearchService


def register(router: Router) -> None:
    router.message.register(why_command, Command("why", ignore_case=True))
    router.message.register(show_hidden, Command("hidden", ignore_case=True))
    router.callback_query.register(show_hidden, ShowHidden.filter(), with_page)
    router.callback_query.register(show_anyway, ShowAnyway.filter())


async def why_command(
    message: Message, command: CommandObject, ctx: ReaderContext, search: SearchService
) -> None:
    t, link = ctx.t, next(iter(find_addresses(command.args or "")), None)
    if link is None:
        await message.answer(t("why-how"))
    elif found := await search.explain(ctx.reader.id, link if "://" in link else f"https://{link}"):
        buttons = keyboard(_overruling(*found, t("button-show"), t))
        await ctx.send(Screen(_explanation_text(*found, t), buttons))
    else:
        await message.answer(t(f"why-{DropReason.UNKNOWN}"))


async def show_hidden(
    _: TelegramObject, ctx: ReaderContext, search: SearchService, page_number: int = 0
) -> None:
    hidden = await search.hidden(ctx.reader.id)
    t, page = ctx.t, Page.of(list(enumerate(hidden, 1)), page_number)
    paragraphs, rows = [t("hidden-title" if hidden else "hidden-none")], []
    for number, found in page.items:
        paragraphs.append(f"{number}. {_explanation_text(*found, t)}")
        rows.append(_overruling(*found, t("button-show-number", number=number), t))
    pages = page_buttons(page, lambda number: ShowHidden(page=number))
    await ctx.show(Screen("\n\n".join(paragraphs), keyboard(*rows, pages)))


async def show_anyway(
    _: CallbackQuery, callback_data: ShowAnyway, ctx: ReaderContext, delivery: Delivery
) -> None:
    was_sent = await delivery.send_requested(ctx, callback_data.post, Reason.REQUESTED)
    await ctx.answer_tap(None if was_sent else ctx.t("hidden-unavailable"))


def _cause(why: Explanation, post: Headline, t: Translator) -> str:
    cause = why.cause or ""
    match why.reason:
        case DropReason.MUTED_SOURCE:
            cause = post.source_title
        case DropReason.MUTED_DOMAIN:
            cause = domain_name(cause)
        case DropReason.LANGUAGE:
            cause = language_name(cause, t)
    return trim(cause, NAME_UNITS)


def _explanation_text(why: Explanation, post: Headline, t: Translator) -> str:
    outcome = t(f"why-{why.reason}", cause=_cause(why, post, t), place=why.place or 0)
    return f"{trim(post.title or post.source_title, 2 * NAME_UNITS)}\n{outcome}"


def _overruling(why: Explanation, post: Headline, show_label: str, t: Translator) -> Row:
    """Shows this one post, or lifts the rule. Lifting leads to the rule's own list, with undo."""
    row = [button(show_label, ShowAnyway(post=post.post_id))] if why.reason in HIDING else []
    label, cause = t("button-allow", cause=_cause(why, post, t)), why.cause or ""
    match why.reason:
        case DropReason.MUTED_SOURCE:
            row.append(button(label, SetSourceMuted(source=post.source_id, is_muted=False)))
        case DropReason.MUTED_DOMAIN:
            row.append(button(label, SetDomainMuted(tag=tag(cause), is_muted=False)))
        case DropReason.MUTED_WORD | DropReason.MUTED_TOPIC:
            row.append(button(label, DropPhrase(of=PhraseList.EXCLUSIONS, tag=tag(cause), page=0)))
        case DropReason.LANGUAGE:
            row.append(button(label, SetLanguage(code=cause, is_read=True)))
    return row
