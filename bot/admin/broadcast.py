"""/broadcast."""

from typing import Any

from aiogram import Bot, Router
from aiogram.filters import Command, CommandObject
from aiogram.types import CallbackQuery, InlineKeyboardButton, Message, MessageEntity

from bot.admin.buttons import SteerBroadcast
from bot.buttons import Dismiss
from bot.layout import button, keyboard, units
from bot.questions import Question, answers, expect
from bot.screens import Screen, if_possible
from bot.texts import Say
from domain.clock import Clock
from storage import broadcasts
from storage.broadcasts import Broadcast
from storage.database import Database
from storage.readers import Reader


def broadcast_router() -> Router:
    router = Router()
    router.message.register(compose, Command("broadcast", ignore_case=True))
    router.message.register(compose, answers(Question.BROADCAST))
    router.callback_query.register(steer, SteerBroadcast.filter())
    return router


def broadcast_screen(broadcast: Broadcast) -> Screen:
    return Screen(broadcast.text, entities=[MessageEntity(**one) for one in broadcast.entities])


async def compose(
    message: Message,
    bot: Bot,
    reader: Reader,
    say: Say,
    database: Database,
    command: CommandObject | None = None,
) -> None:
    if not (text := (command.args if command else message.text) or ""):
        await expect(database, reader, Question.BROADCAST)
        await message.answer(say("broadcast-ask"))
        return
    entities = _entities_of_last(units(text), message)
    async with database.transaction() as tx:
        broadcast = await broadcasts.draft(tx, text, entities)
        question = say("broadcast-confirm", count=await broadcasts.audience(tx))
    choices = [
        button(
            say("button-send"), SteerBroadcast(broadcast=broadcast.id, is_running=True), "danger"
        ),
        button(say("button-cancel"), Dismiss()),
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
    say: Say,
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
        await if_possible(tap.answer(say("button-expired")))
        return
    stopped = len(broadcast.stopped_short_of)
    sent = broadcast.recipients - waiting - stopped
    lines, choices = [say("broadcast-progress", sent=sent, total=broadcast.recipients)], []

    def steering(key: str, is_running: bool | None) -> InlineKeyboardButton:
        return button(say(key), SteerBroadcast(broadcast=number, is_running=is_running))

    if waiting:
        lines.append(say("broadcast-waiting", count=waiting))
        choices = [steering("button-refresh", None), steering("button-stop", False)]
    elif stopped:
        lines.append(say("broadcast-stopped"))
        choices = [steering("button-resume", True)]
    await Screen(" ".join(lines), keyboard(choices)).replace(bot, tap)
