"""Whatever no command or button claimed."""

from aiogram import Bot, F, Router
from aiogram.types import CallbackQuery, Message

from bot.buttons import Dismiss
from bot.reader.phrase_book import PhraseBook
from bot.reader.typed_interests import answer_text
from bot.screens import Screen, if_possible
from bot.texts import Say


def plain_messages_router() -> Router:
    router = Router()
    router.message.register(unknown_command, F.text.regexp(r"/\w"))
    router.message.register(on_text, F.text.as_("text"))
    router.message.register(on_other_content)
    router.callback_query.register(dismiss, Dismiss.filter())
    router.callback_query.register(unknown_button)
    return router


async def on_text(message: Message, text: str, bot: Bot, book: PhraseBook) -> None:
    await answer_text(bot, book, text)


async def on_other_content(message: Message, bot: Bot, book: PhraseBook) -> None:
    if not message.pinned_message:
        await (await book.topics_screen("not-understood")).send(bot, message.chat.id)


async def unknown_command(message: Message, say: Say) -> None:
    await message.answer(say("unknown-command"))


async def dismiss(tap: CallbackQuery, bot: Bot, say: Say) -> None:
    await Screen(say("dismissed")).replace(bot, tap)


async def unknown_button(tap: CallbackQuery, say: Say) -> None:
    await if_possible(tap.answer(say("button-expired")))
