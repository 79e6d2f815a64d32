"""/broadcast."""

from aiogram import Bot, Router
from aiogram.filters import Command, CommandObject
from aiogram.types import CallbackQuery, Message, MessageEntity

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
    skipped = units(message.text or "") - units(text)
    entities = [
        one.model_dump(exclude_none=True, mode="json") | {"offset": one.offset - skipped}
        for one in message.entities or ()
        if one.offset >= skipped
    ]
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
    sent = broadcast.recipients - waiting - broadcast.stopped_short
    text = say("broadcast-progress", sent=sent, total=broadcast.recipients, waiting=waiting)
    choices = [
        button(say("button-refresh"), SteerBroadcast(broadcast=number, is_running=None)),
        button(say("button-stop"), SteerBroadcast(broadcast=number, is_running=False), "danger"),
    ]
    await Screen(text, keyboard(choices if waiting else [])).replace(bot, tap)
