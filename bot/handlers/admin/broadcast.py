"""/broadcast."""

from typing import Any

from aiogram import Router
from aiogram.filters import Command, CommandObject
from aiogram.types import CallbackQuery, InlineKeyboardButton, Message, MessageEntity

from bot.context import ReaderContext
from bot.handlers.admin.callback_data import SteerBroadcast
from bot.handlers.filters import PendingInput, answers
from bot.ui.callback_data import Dismiss
from bot.ui.layout import button, keyboard, units
from bot.ui.screens import Screen, confirm_screen
from winnow.db.operations.broadcasts import Broadcast
from winnow.services.admin.broadcasts import BroadcastService


def register(router: Router) -> None:
    router.message.register(compose, Command("broadcast", ignore_case=True))
    router.message.register(compose, answers(PendingInput.BROADCAST))
    router.callback_query.register(steer, SteerBroadcast.filter())


def broadcast_screen(broadcast: Broadcast) -> Screen:
    return Screen(broadcast.text, entities=[MessageEntity(**one) for one in broadcast.entities])


async def compose(
    message: Message,
    ctx: ReaderContext,
    broadcasts: BroadcastService,
    command: CommandObject | None = None,
) -> None:
    if not (text := (command.args if command else message.text) or ""):
        await ctx.expect(PendingInput.BROADCAST)
        await message.answer(ctx.t("broadcast-ask"))
        return
    broadcast, audience = await broadcasts.draft(text, _entities_of_last(units(text), message))
    question = ctx.t("broadcast-confirm", count=audience)
    start = SteerBroadcast(broadcast=broadcast.id, is_running=True)
    await ctx.send(broadcast_screen(broadcast))
    await ctx.send(confirm_screen(ctx.t, question, "button-send", start, Dismiss()))
    await ctx.expect(None)


def _entities_of_last(length: int, message: Message) -> list[dict[str, Any]]:
    """Formatting may begin in the command, and run on into the text."""
    skipped = units(message.text or message.caption or "") - length
    return [
        one.model_dump(exclude_none=True, mode="json") | {"offset": start, "length": end - start}
        for one in message.entities or message.caption_entities or ()
        if (start := max(one.offset - skipped, 0)) < (end := one.offset + one.length - skipped)
    ]


async def steer(
    _: CallbackQuery,
    callback_data: SteerBroadcast,
    ctx: ReaderContext,
    broadcasts: BroadcastService,
) -> None:
    t, number = ctx.t, callback_data.broadcast
    broadcast, waiting = await broadcasts.set_running(number, callback_data.is_running)
    if broadcast is None or broadcast.recipients is None:
        await ctx.answer_tap(t("button-expired"))
        return
    stopped = len(broadcast.stopped_short_of)
    sent = broadcast.recipients - waiting - stopped
    lines, choices = [t("broadcast-progress", sent=sent, total=broadcast.recipients)], []

    def steering(key: str, is_running: bool | None) -> InlineKeyboardButton:
        return button(t(key), SteerBroadcast(broadcast=number, is_running=is_running))

    if waiting:
        lines.append(t("broadcast-waiting", count=waiting))
        choices = [steering("button-refresh", None), steering("button-stop", False)]
    elif stopped:
        lines.append(t("broadcast-stopped"))
        choices = [steering("button-resume", True)]
    await ctx.show(Screen(" ".join(lines), keyboard(choices)))
