"""What follows an answer to a card: it is logged and ticked, and the first brings another."""

import asyncio

from bot.context import ReaderContext
from bot.delivery import Delivery
from bot.ui.callback_data import AddPhrase, PhraseList
from bot.ui.cards import card_buttons
from bot.ui.layout import button
from bot.ui.screens import set_buttons, tapped_message
from winnow.db.interactions.cards import Card
from winnow.domain.events import DISLIKES, Action
from winnow.services.feedback import FeedbackService


async def answer_card(
    ctx: ReaderContext, feedback: FeedbackService, delivery: Delivery, card: Card, action: Action
) -> None:
    bot, reader, t, tap = ctx.bot, ctx.reader, ctx.t, ctx.tap
    message_id = tapped_message(tap) if tap else card.message_id
    standing, is_new, brings_card, was_displaced = await feedback.answer(
        reader.id, card, action, ctx.inbox_id, message_id
    )

    toast = t("card-too-old") if message_id is None else None
    if action is Action.SKIP:
        toast = None if brings_card or was_displaced else t("card-passed")
    elif action in DISLIKES[1:]:
        toast = t(f"noted-{action}")
    redraws = message_id is not None and not was_displaced and (is_new or brings_card)

    replies = [ctx.answer_tap(toast)]
    # Not after a reaction, which would stay on the message and so on the wrong post.
    if reader.replaces_cards and tap and message_id and brings_card:
        _, was_replaced = await asyncio.gather(replies.pop(), delivery.send_next(ctx, message_id))
        redraws, brings_card = not was_replaced, False
    buttons = card_buttons(card.id, standing, reader, t)
    if redraws:
        replies.append(set_buttons(bot, reader.telegram_id, message_id, buttons))
    await asyncio.gather(*replies, *([delivery.send_next(ctx)] if brings_card else []))

    is_liked = redraws and standing is Action.LIKE
    if is_liked and (phrase := await feedback.suggest_interest(reader.id, card)) is not None:
        # Under the card just liked, the offer interrupts nothing.
        add = AddPhrase(to=PhraseList.INTERESTS, draft=await ctx.keep_draft(phrase), in_place=False)
        buttons.inline_keyboard.append([button(t("button-offer", phrase=phrase), add)])
        await set_buttons(bot, reader.telegram_id, message_id, buttons)
