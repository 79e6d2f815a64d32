"""/broadcast."""

from typing import Any

from aiogram import Bot, Router
from aiogram.filters import Command, CommandObject
from aiogram.types import CallbackQuery, InlineKeyboardButton, Message, MessageEntity

from bot.handlers.admin.callback_data import SteerBroadcast
from bot.handlers.pending_input import PendingInput, answers, expect
from bot.ui.callback_data import Dismiss
from bot.ui.layout import button, keyboard, units
from bot.ui.screens import Screen, if_possible
from bot.ui.translator import Translator
from winnow.db.accounts.readers import Reader
from winnow.db.database import Database
from winnow.db.operations import broadcasts
from winnow.db.operations.broadcasts import Broadcast
from winnow.domain.clock import Clock


def broadcast_router() -> Router:
    router = Router()
    router.message.register(compose, Command("broadcast", ignore_case=True))
    router.message.register(compose, answers(PendingInput.BROADCAST))
    router.callback_query.register(steer, SteerBroadcast.filter())
    return router


def broadcast_screen(broadcast: Broadcast) -> Screen:
    return Screen(broadcast.text, entities=[MessageEntity(**one) for one in broadcast.entities])


async def compose(
    message: Message,
    bot: Bot,
    reader: Reader,
    t: Translator,
    database: Database,
    command: CommandObject | None = None,
) -> None:
    if not (text := (command.args if command else message.text) or ""):
        await expect(database, reader, PendingInput.BROADCAST)
        await message.answer(t("broadcast-ask"))
        return
    entities = _entities_of_last(units(text), message)
    async with database.transaction() as tx:
        broadcast = await broadcasts.draft(tx, text, entities)
        question = t("broadcast-confirm", count=await broadcasts.audience(tx))
    choices = [
        button(t("button-send"), SteerBroadcast(broadcast=broadcast.id, is_running=True), "danger"),
        button(t("button-cancel"), Dismiss()),
    ]
    for screen in (broadcast_screen(broadcast), Screen(question, keyboard(choices))):
        await screen.send(bot, message.chat.id)
    await expect(database, reader, None)


def _entities_of_last(length: int, message: Message) -> list[dict[str, Any]]:
    """Formatting may begin in the command, and run on into the text."""
    skipped = units(message.text or message.caption or "") - length
    return [
        one.model_dump(exclude_none=True, mode="json") | {"offset": start, "length": end - start}
        for one in message.entities or message.caption_entities or ()
        if (start := max(one.offset - skipped, 0)) < (end := one.offset + one.length - skipped)
    ]


async def steer(
    tap: CallbackQuery,
    callback_data: SteerBroadcast,
    bot: Bot,
    t: Translator,
    database: Database,
    clock: Clock,
) -> None:
    number = callback_data.broadcast
    async with database.transaction() as tx:
        if callback_data.is_running:
            await broadcasts.start(tx, number, clock())
        elif callback_data.is_running is not None:
            await broadcasts.stop(tx, number)
        broadcast, waiting = await broadcasts.get(tx, number), await broadcasts.waiting(tx, number)
    if broadcast is None or broadcast.recipients is None:
        await if_possible(tap.answer(t("button-expired")))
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
    await Screen(" ".join(lines), keyboard(choices)).replace(bot, tap)
