"""What is behind a card's ⋯. None of it answers the card."""

from dataclasses import dataclass
from typing import Protocol

from aiogram import Bot, F, Router
from aiogram.types import CallbackQuery, InlineKeyboardButton, InlineKeyboardMarkup

from bot.delivery import Delivery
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
from bot.ui.screens import Screen, if_possible, set_buttons, tapped_message
from bot.ui.translator import Translator
from winnow.db.accounts.readers import Reader
from winnow.db.content import headlines
from winnow.db.database import Database, Transaction
from winnow.db.interactions import cards, events
from winnow.db.interactions.cards import Card
from winnow.domain.clock import Clock
from winnow.domain.events import UNDOING, Action, Event
from winnow.domain.links import domain_of

TOGGLES = UNDOING | {Action.MUTE_DOMAIN: Action.UNMUTE_DOMAIN}
_ABOUT_SOURCE = {Action.FOLLOW, Action.UNFOLLOW, Action.MUTE, Action.UNMUTE}


class AboutCard(Protocol):
    card: int


@dataclass(frozen=True, slots=True)
class MenuState:
    standing: set[Action]
    """Those of `TOGGLES` that are on."""
    domains: list[str]
    """The muted domains that cover the card's link, widest first, or else the link's own."""


def card_menu_router() -> Router:
    router = Router()
    is_toggle = F.action.in_({*TOGGLES, *TOGGLES.values()})
    router.callback_query.register(show_menu, ShowCardMenu.filter(), own_card)
    router.callback_query.register(mark, MarkCard.filter(is_toggle), own_card)
    router.callback_query.register(explain, ExplainCard.filter(), own_card)
    router.callback_query.register(blame_topic, BlameTopic.filter(), own_card)
    router.callback_query.register(more_like_this, MoreLikeThis.filter(), own_card)
    router.callback_query.register(show_previous, ShowPrevious.filter(), own_card)
    return router


async def own_card(
    tap: CallbackQuery,
    callback_data: AboutCard,
    reader: Reader,
    database: Database,
) -> dict[str, Card] | bool:
    async with database.transaction() as tx:
        card = await cards.find(tx, reader.id, callback_data.card)
        if card is None or await cards.was_displaced(tx, reader.id, card, tapped_message(tap)):
            return False
    return {"card": card}


async def show_menu(
    tap: CallbackQuery,
    callback_data: ShowCardMenu,
    card: Card,
    bot: Bot,
    reader: Reader,
    t: Translator,
    database: Database,
) -> None:
    async with database.transaction() as tx:
        if callback_data.is_open:
            buttons = _menu(card, await _marks(tx, reader, card), reader, t)
        else:
            buttons = card_buttons(
                card.id, await events.last_answer(tx, reader.id, card.post_id), reader, t
            )
    await _swap_in(bot, tap, card, buttons)


async def mark(
    tap: CallbackQuery,
    callback_data: MarkCard,
    card: Card,
    bot: Bot,
    reader: Reader,
    t: Translator,
    database: Database,
    clock: Clock,
) -> None:
    action = callback_data.action
    async with database.transaction() as tx:
        marks = await _marks(tx, reader, card)
        offered = {undo if do in marks.standing else do for do, undo in TOGGLES.items()}
        if action in (Action.MUTE_DOMAIN, Action.UNMUTE_DOMAIN):
            asked = [Event(reader.id, clock(), action, text=domain) for domain in marks.domains]
        else:
            source_id = card.source_id if action in _ABOUT_SOURCE else None
            asked = [Event(reader.id, clock(), action, card.post_id, source_id)]
        if action in offered:
            await events.append(tx, asked)
            marks = await _marks(tx, reader, card)
    await _swap_in(bot, tap, card, _menu(card, marks, reader, t))


async def explain(
    tap: CallbackQuery, card: Card, bot: Bot, reader: Reader, t: Translator, database: Database
) -> None:
    async with database.transaction() as tx:
        similar = await headlines.of_posts(tx, reader.id, [card.similar_post_id])
    await if_possible(tap.answer())
    text = reasons_text(card, similar.get(card.similar_post_id), t)
    await bot.send_message(reader.telegram_id, text)


async def blame_topic(
    tap: CallbackQuery, card: Card, bot: Bot, reader: Reader, t: Translator, database: Database
) -> None:
    """That is what a plain dislike means already, so only the question goes."""
    async with database.transaction() as tx:
        answer = await events.last_answer(tx, reader.id, card.post_id)
    buttons = card_buttons(card.id, answer, reader, t, asks_why=False)
    await _swap_in(bot, tap, card, buttons, t("noted-dislike_topic"))


async def more_like_this(
    tap: CallbackQuery,
    card: Card,
    bot: Bot,
    reader: Reader,
    t: Translator,
    delivery: Delivery,
    inbox_id: int,
) -> None:
    async with delivery.database.transaction() as tx:
        earlier = await cards.caused_by(tx, reader.id, inbox_id)
    was_sent = earlier is not None and earlier.message_id is not None
    if not was_sent and (pick := await delivery.recommender.similar(reader.id, card.post_id)):
        was_sent = await delivery.send_requested(bot, reader, t, inbox_id, pick)
    await if_possible(tap.answer(None if was_sent else t("nothing-similar")))


async def show_previous(
    tap: CallbackQuery, card: Card, bot: Bot, reader: Reader, t: Translator, delivery: Delivery
) -> None:
    """The card that was in the message moves down, so that it can still be answered."""
    async with delivery.database.transaction() as tx:
        previous = await cards.before(tx, reader.id, card.id)
    await if_possible(tap.answer(None if previous else t("no-previous")))
    if previous:
        await delivery.send_again(bot, reader, t, previous, tapped_message(tap))
        await delivery.send_again(bot, reader, t, card)


async def _marks(tx: Transaction, reader: Reader, card: Card) -> MenuState:
    preferences = await events.preferences(tx, reader.id)
    domain = domain_of(card.url or "")
    covering = [one for one in preferences.muted_domains if f".{domain}".endswith(f".{one}")]
    is_on = {
        Action.SAVE: await events.stands(tx, reader.id, card.post_id, Action.SAVE),
        Action.REPORT: await events.stands(tx, reader.id, card.post_id, Action.REPORT),
        Action.FOLLOW: card.source_id in preferences.followed,
        Action.MUTE: card.source_id in preferences.muted_sources,
        Action.MUTE_DOMAIN: bool(covering),
    }
    own = [domain] if domain else []
    return MenuState(
        {action for action in is_on if is_on[action]}, sorted(covering, key=len) or own
    )


def _menu(card: Card, marks: MenuState, reader: Reader, t: Translator) -> InlineKeyboardMarkup:
    def toggle(action: Action, **facts: str) -> InlineKeyboardButton:
        label = t(f"button-{action}", **facts)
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
    bot: Bot,
    tap: CallbackQuery,
    card: Card,
    buttons: InlineKeyboardMarkup,
    toast: str | None = None,
) -> None:
    """Under the tapped message or, if that is too old to edit, under a new one."""
    await if_possible(tap.answer(toast))
    if message_id := tapped_message(tap):
        await set_buttons(bot, tap.from_user.id, message_id, buttons)
    else:
        await Screen(card_title(card), buttons).send(bot, tap.from_user.id)
