"""Whatever no command or button claimed."""

from aiogram import Bot, F, Router
from aiogram.types import CallbackQuery, Message

from bot.handlers.interests.phrase_book import PhraseBook
from bot.handlers.interests.typed_interests import answer_text
from bot.ui.callback_data import Dismiss
from bot.ui.screens import Screen, if_possible
from bot.ui.translator import Translator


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


async def unknown_command(message: Message, t: Translator) -> None:
    await message.answer(t("unknown-command"))


async def dismiss(tap: CallbackQuery, bot: Bot, t: Translator) -> None:
    await Screen(t("dismissed")).replace(bot, tap)


async def unknown_button(tap: CallbackQuery, t: Translator) -> None:
    await if_possible(tap.answer(t("button-expired")))
