"""A message with buttons, and how it takes the place of the one that was tapped."""

import logging
import re
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Any

from aiogram import Bot
from aiogram.exceptions import AiogramError, TelegramBadRequest
from aiogram.filters.callback_data import CallbackData
from aiogram.types import (
    BufferedInputFile,
    CallbackQuery,
    InlineKeyboardMarkup,
    LinkPreviewOptions,
    Message,
    MessageEntity,
)

from bot.ui.layout import button, keyboard
from bot.ui.translator import Translator

log = logging.getLogger(__name__)

_BAD_LINK = re.compile("URL|entit", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Screen:
    """One message of the bot's: its text, and any buttons or picture."""

    text: str
    buttons: InlineKeyboardMarkup | None = None
    entities: list[MessageEntity] | None = None
    picture: bytes | None = None
    """The text is then its caption."""
    preview: LinkPreviewOptions | None = None

    async def send(self, bot: Bot, chat_id: int) -> int:
        """Returns the message's id."""
        if self.picture:
            photo = BufferedInputFile(self.picture, "picture.png")
            return (await bot.send_photo(chat_id, photo, caption=self.text)).message_id
        try:
            return (await bot.send_message(chat_id, **self._content())).message_id
        except TelegramBadRequest as error:
            if not _BAD_LINK.search(error.message) or not (self.entities or self.preview):
                raise
        # Feeds write the links, and one that Telegram will not take must not cost the message.
        return await Screen(self.text, self.buttons).send(bot, chat_id)

    async def put(self, bot: Bot, chat_id: int, in_place_of: int | None) -> int:
        """Edits that message, or sends a new one if there is none or it is too old or gone."""
        if in_place_of is None:
            return await self.send(bot, chat_id)
        try:
            await bot.edit_message_text(chat_id=chat_id, message_id=in_place_of, **self._content())
        except TelegramBadRequest as error:
            if "not modified" not in error.message.lower():
                return await self.send(bot, chat_id)
        return in_place_of

    async def replace(self, bot: Bot, tap: CallbackQuery) -> None:
        await if_possible(tap.answer())
        await self.put(bot, tap.from_user.id, tapped_message(tap))

    def _content(self) -> dict[str, Any]:
        # Left out, it is the bot's default. None would mean Telegram's, which is a preview.
        preview = {"link_preview_options": self.preview} if self.preview else {}
        return {
            "text": self.text,
            "entities": self.entities,
            "reply_markup": self.buttons,
            **preview,
        }


def confirm_screen(
    t: Translator, question: str, yes_key: str, yes: CallbackData, cancel: CallbackData
) -> Screen:
    """Asks before a step that is hard to take back."""
    choices = [button(t(yes_key), yes, "danger"), button(t("button-cancel"), cancel)]
    return Screen(question, keyboard(choices))


def tapped_message(tap: CallbackQuery) -> int | None:
    """None if it is too old to edit."""
    return tap.message.message_id if isinstance(tap.message, Message) else None


async def set_buttons(
    bot: Bot, chat_id: int, message_id: int | None, buttons: InlineKeyboardMarkup
) -> None:
    await if_possible(
        bot.edit_message_reply_markup(chat_id=chat_id, message_id=message_id, reply_markup=buttons)
    )


async def if_possible(call: Awaitable[object]) -> None:
    """For calls that are a courtesy: a tap may be too old to answer, or a message to edit."""
    try:
        await call
    except AiogramError as error:
        log.debug("Skipped a courtesy: %s", error)
