"""A message with buttons, and how it takes the place of the one that was tapped."""

import logging
from collections.abc import Awaitable
from dataclasses import dataclass

from aiogram import Bot
from aiogram.exceptions import AiogramError, TelegramBadRequest
from aiogram.types import CallbackQuery, InlineKeyboardMarkup, Message, MessageEntity

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Screen:
    text: str
    buttons: InlineKeyboardMarkup | None = None
    entities: list[MessageEntity] | None = None

    async def send(self, bot: Bot, chat_id: int) -> None:
        await bot.send_message(
            chat_id, self.text, entities=self.entities, reply_markup=self.buttons
        )

    async def replace(self, bot: Bot, tap: CallbackQuery) -> None:
        """Edits the tapped message, or sends a new one if that is too old or gone."""
        await if_possible(tap.answer())
        if not isinstance(tap.message, Message):
            await self.send(bot, tap.from_user.id)
            return
        try:
            await bot.edit_message_text(
                self.text,
                chat_id=tap.from_user.id,
                message_id=tap.message.message_id,
                entities=self.entities,
                reply_markup=self.buttons,
            )
        except TelegramBadRequest as error:
            if "not modified" not in error.message.lower():
                await self.send(bot, tap.from_user.id)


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
