"""Whatever no command or button claimed."""

import re

from aiogram import Bot, F, Router
from aiogram.types import CallbackQuery, Message

from bot.buttons import Dismiss
from bot.reader.adding_sources import add_address, add_outlines
from bot.reader.phrase_book import PhraseBook
from bot.reader.typed_interests import answer_text, confirmation
from bot.screens import Screen, if_possible
from bot.texts import Say
from jobs.collect import Collector
from jobs.schedule import Schedule
from jobs.subscriptions import Subscriber
from recommender.interests.reading import read_interests
from sources.addresses import find_addresses
from sources.opml import Outline
from storage.readers import Reader

_COMMAND = re.compile(r"/[A-Za-z]")
_CHANNEL_NAME = re.compile(r"(?<![\w/.])@[A-Za-z]\w{3,31}\b")


def plain_messages_router() -> Router:
    router = Router()
    router.message.register(unknown_command, F.text.regexp(_COMMAND))
    router.message.register(on_text, F.text.as_("text"))
    router.message.register(on_other_content)
    router.callback_query.register(dismiss, Dismiss.filter())
    router.callback_query.register(unknown_button)
    return router


async def on_text(
    message: Message,
    text: str,
    bot: Bot,
    reader: Reader,
    is_admin: bool,
    say: Say,
    book: PhraseBook,
    collector: Collector,
    schedule: Schedule,
) -> None:
    chat_id, subscriber = message.chat.id, Subscriber(reader.id, is_admin)
    addresses = list(dict.fromkeys(find_addresses(text)))
    for address in sorted(addresses, key=len, reverse=True):
        text = text.replace(address, "\n")
    text, names = _CHANNEL_NAME.subn("\n", text)
    if not addresses and not names:
        await (await answer_text(book, text)).send(bot, chat_id)
        return

    if names:
        await message.answer(say("channel-how"))
    if len(addresses) == 1:
        await add_address(bot, chat_id, subscriber, say, collector, addresses[0])
    elif addresses:
        outlines = [Outline(address, "") for address in addresses]
        await add_outlines(bot, chat_id, subscriber, say, collector, schedule, outlines)
    # The words around an address may be interests, or just "please add".
    if reader.awaiting and (reading := read_interests(text)):
        await (await confirmation(book, text, reading)).send(bot, chat_id)


async def on_other_content(message: Message, bot: Bot, book: PhraseBook) -> None:
    if not message.pinned_message:
        await (await book.topics_screen("not-understood")).send(bot, message.chat.id)


async def unknown_command(message: Message, say: Say) -> None:
    await message.answer(say("unknown-command"))


async def dismiss(tap: CallbackQuery, bot: Bot, say: Say) -> None:
    await Screen(say("dismissed")).replace(bot, tap)


async def unknown_button(tap: CallbackQuery, say: Say) -> None:
    await if_possible(tap.answer(say("button-expired")))
