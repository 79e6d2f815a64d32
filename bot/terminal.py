"""A chat in the terminal: Telegram's side of the conversation, played locally."""

import time
from collections.abc import AsyncGenerator
from itertools import count
from pathlib import Path
from typing import Any

from aiogram import Bot
from aiogram.client.session.base import BaseSession
from aiogram.enums import ChatType
from aiogram.methods import (
    AnswerCallbackQuery,
    EditMessageReplyMarkup,
    EditMessageText,
    GetMe,
    SendDocument,
    SendMessage,
    SendPhoto,
    TelegramMethod,
)
from aiogram.types import (
    BufferedInputFile,
    CallbackQuery,
    Chat,
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    Message,
    Update,
    User,
)

from bot.ui.callback_data import AnswerCard, BlameTopic
from bot.ui.cards import CHOSEN
from winnow.domain.clock import Clock

TOKEN = "1:terminal"
READER_ID = 1

_ANSWERS = AnswerCard.__prefix__, BlameTopic.__prefix__


class Terminal(BaseSession):
    """Prints what the bot sends, and turns typed lines into updates."""

    def __init__(self, language: str, downloads: Path, clock: Clock) -> None:
        super().__init__()
        self._downloads = downloads
        self._clock = clock
        self._user = User(id=READER_ID, is_bot=False, first_name="Reader", language_code=language)
        self._chat = Chat(id=READER_ID, type=ChatType.PRIVATE)
        self._ids = count(time.time_ns() // 1000)  # Never those of an earlier run.
        self._buttons: list[tuple[int, InlineKeyboardButton]] = []
        self._offers: list[tuple[int, list[InlineKeyboardButton]]] = []
        self._is_answering = self._has_moved_on = False

    def update_for(self, line: str) -> Update:
        """A button's number or emoji presses it; anything else is a message."""
        update_id, self._has_moved_on, self._offers = next(self._ids), False, []
        for number, (message_id, button) in enumerate(self._buttons, 1):
            # A label may be a number too, such as an hour.
            names = [str(number)] if line.isdigit() else [button.text, button.text.split()[0]]
            if line in names:
                self._is_answering = str(button.callback_data).startswith(_ANSWERS)
                tap = CallbackQuery(
                    id=str(update_id),
                    from_user=self._user,
                    chat_instance="terminal",
                    message=self._message(message_id),
                    data=button.callback_data,
                )
                return Update(update_id=update_id, callback_query=tap)
        return Update(update_id=update_id, message=self._message(update_id, line))

    async def make_request(
        self,
        bot: Bot,
        method: TelegramMethod[Any],
        timeout: int | None = None,  # noqa: ASYNC109
    ) -> Any:
        match method:
            case GetMe():
                return User(id=bot.id, is_bot=True, first_name="Winnow", username="winnow_demo_bot")
            case SendMessage():
                return self._show(next(self._ids), method.text, method.reply_markup)
            case (
                SendPhoto(photo=BufferedInputFile() as file)
                | SendDocument(document=BufferedInputFile() as file)
            ):
                path = self._downloads / str(file.filename)
                path.write_bytes(file.data)
                return self._show(next(self._ids), f"📎 {path}\n{method.caption or ''}", None)
            case EditMessageText(message_id=int(message_id), text=str(text)):
                return self._show(message_id, text, method.reply_markup)
            case EditMessageReplyMarkup(reply_markup=InlineKeyboardMarkup() as markup):
                show = self._show_answer if self._is_answering else self._show_buttons
                show(method.message_id or 0, markup)
            case AnswerCallbackQuery(text=str(text)):
                print(f"({text})")
        return True

    def _message(self, message_id: int, text: str | None = None) -> Message:
        return Message(
            message_id=message_id,
            date=self._clock(),
            chat=self._chat,
            from_user=self._user,
            text=text,
        )

    def _show(self, message_id: int, text: str, markup: object) -> Message:
        print("\n".join(f"│ {line}".rstrip() for line in text.splitlines()))
        if isinstance(markup, InlineKeyboardMarkup) and markup.inline_keyboard:
            self._show_buttons(message_id, markup)
            self._has_moved_on = True
            self._show_offers()
        return self._message(message_id, text)

    def _show_buttons(self, message_id: int, markup: InlineKeyboardMarkup) -> None:
        self._buttons = []
        for row in markup.inline_keyboard:
            print("│ " + "  ".join(self._number(message_id, button) for button in row))

    def _show_answer(self, message_id: int, markup: InlineKeyboardMarkup) -> None:
        """A rated card gains a tick, and perhaps rows that ask why or offer an interest."""
        ratings, *offers = markup.inline_keyboard
        self._offers = [(message_id, row) for row in offers]
        if self._has_moved_on:
            self._show_offers()
        else:
            print(*(button.text for button in ratings if button.text.startswith(CHOSEN)))

    def _show_offers(self) -> None:
        """After the next card, so that its buttons keep the first numbers."""
        for message_id, row in self._offers:
            print("│ ↑ " + "  ".join(self._number(message_id, button) for button in row))
        self._offers = []

    def _number(self, message_id: int, button: InlineKeyboardButton) -> str:
        self._buttons.append((message_id, button))
        return f"[{len(self._buttons)}] {button.text}"

    def stream_content(self, *_: Any, **__: Any) -> AsyncGenerator[bytes, None]:
        raise NotImplementedError("A terminal chat has no files to download.")

    async def close(self) -> None:
        pass
