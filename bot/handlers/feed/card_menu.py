"""What is behind a card's ⋯. None of it answers the card."""

from aiogram import F, Router
from aiogram.types import CallbackQuery, InlineKeyboardButton, InlineKeyboardMarkup

from bot.context import ReaderContext
from bot.delivery import Delivery
from bot.handlers.filters import own_card
from bot.ui.callback_data import (
    BlameTopic,
    ExplainCard,
    MarkCard,
    MoreLikeThis,
    ShowCardMenu,
    ShowPrevious,
)
from bot.ui.cards import CHOSEN, card_buttons, card_title
from bot.ui.formatting import domain_name
from bot.ui.layout import button, keyboard
from bot.ui.reasons import reasons_text
from bot.ui.screens import Screen, set_buttons, tapped_message
from bot.ui.translator import Translator
from winnow.db.accounts.readers import Reader
from winnow.db.interactions.cards import Card
from winnow.domain.events import Action
from winnow.services.feedback import TOGGLES, CardMarks, FeedbackService
from winnow.services.search import SearchService


def register(router: Router) -> None:
    is_toggle = F.action.in_({*TOGGLES, *TOGGLES.values()})
    router.callback_query.register(show_menu, ShowCardMenu.filter(), own_card)
    router.callback_query.register(mark, MarkCard.filter(is_toggle), own_card)
    router.callback_query.register(explain, ExplainCard.filter(), own_card)
    router.callback_query.register(blame_topic, BlameTopic.filter(), own_card)
    router.callback_query.register(more_like_this, MoreLikeThis.filter(), own_card)
    router.callback_query.register(show_previous, ShowPrevious.filter(), own_card)


async def show_menu(
    _: CallbackQuery,
    callback_data: ShowCardMenu,
    card: Card,
    ctx: ReaderContext,
    feedback: FeedbackService,
) -> None:
    reader = ctx.reader
    if callback_data.is_open:
        buttons = _menu(card, await feedback.marks(reader.id, card), reader, ctx.t)
    else:
        buttons = card_buttons(card.id, await feedback.last_answer(reader.id, card), reader, ctx.t)
    await _swap_in(ctx, card, buttons)


async def mark(
    _: CallbackQuery,
    callback_data: MarkCard,
    card: Card,
    ctx: ReaderContext,
    feedback: FeedbackService,
) -> None:
    marks = await feedback.mark(ctx.reader.id, card, callback_data.action)
    await _swap_in(ctx, card, _menu(card, marks, ctx.reader, ctx.t))


async def explain(_: CallbackQuery, card: Card, ctx: ReaderContext, search: SearchService) -> None:
    similar = await search.headlines(ctx.reader.id, [card.similar_post_id])
    await ctx.answer_tap()
    await ctx.send(reasons_text(card, similar.get(card.similar_post_id), ctx.t))


async def blame_topic(
    _: CallbackQuery, card: Card, ctx: ReaderContext, feedback: FeedbackService
) -> None:
    """That is what a plain dislike means already, so only the question goes."""
    answer = await feedback.last_answer(ctx.reader.id, card)
    buttons = card_buttons(card.id, answer, ctx.reader, ctx.t, asks_why=False)
    await _swap_in(ctx, card, buttons, ctx.t("noted-dislike_topic"))


async def more_like_this(
    _: CallbackQuery, card: Card, ctx: ReaderContext, delivery: Delivery
) -> None:
    was_sent = await delivery.send_similar(ctx, card)
    await ctx.answer_tap(None if was_sent else ctx.t("nothing-similar"))


async def show_previous(
    tap: CallbackQuery,
    card: Card,
    ctx: ReaderContext,
    feedback: FeedbackService,
    delivery: Delivery,
) -> None:
    """The card that was in the message moves down, so that it can still be answered."""
    previous = await feedback.card_before(ctx.reader.id, card)
    await ctx.answer_tap(None if previous else ctx.t("no-previous"))
    if previous:
        await delivery.send_again(ctx, previous, tapped_message(tap))
        await delivery.send_again(ctx, card)


def _menu(card: Card, marks: CardMarks, reader: Reader, t: Translator) -> InlineKeyboardMarkup:
    def toggle(action: Action, **params: str) -> InlineKeyboardButton:
        label = t(f"button-{action}", **params)
        if action in marks.standing:
            return button(CHOSEN + label, MarkCard(card=card.id, action=TOGGLES[action]))
        return button(label, MarkCard(card=card.id, action=action))

    return keyboard(
        [toggle(Action.SAVE), button(t("button-more"), MoreLikeThis(card=card.id))],
        [toggle(Action.FOLLOW), toggle(Action.MUTE)],
        [toggle(Action.MUTE_DOMAIN, domain=domain_name(one)) for one in marks.domains[:1]],
        [toggle(Action.REPORT), button(t("button-why"), ExplainCard(card=card.id))],
        [button(t("button-previous"), ShowPrevious(card=card.id))] if reader.replaces_cards else [],
        [button(t("button-back"), ShowCardMenu(card=card.id, is_open=False))],
    )


async def _swap_in(
    ctx: ReaderContext, card: Card, buttons: InlineKeyboardMarkup, toast: str | None = None
) -> None:
    """Under the tapped message or, if that is too old to edit, under a new one."""
    await ctx.answer_tap(toast)
    if ctx.tap and (message_id := tapped_message(ctx.tap)):
        await set_buttons(ctx.bot, ctx.reader.telegram_id, message_id, buttons)
    else:
        await ctx.send(Screen(card_title(card), buttons))
