from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from aiogram import Bot
from aiogram.types import CallbackQuery

from bot.ui.screens import Screen, if_possible
from bot.ui.translator import Translator
from winnow.db.accounts.readers import Reader
from winnow.services.conversation import ConversationService


@dataclass(frozen=True)
class ReaderContext:
    """A handler's `ctx`: the reader whose update it handles, and the chat with them.

    Whatever the reader can do belongs to a service, which the handler takes as another argument.
    """

    bot: Bot
    reader: Reader
    is_admin: bool
    t: Translator
    inbox_id: int
    """The update's number, which is the same when it is replayed."""
    now: datetime
    """When the bot took the update up."""
    tap: CallbackQuery | None
    conversation: ConversationService

    async def send(self, screen: Screen | str) -> None:
        screen = Screen(screen) if isinstance(screen, str) else screen
        await screen.send(self.bot, self.reader.telegram_id)

    async def show(self, screen: Screen) -> None:
        """In place of the message that was tapped or, after a command, as a new one."""
        await (screen.replace(self.bot, self.tap) if self.tap else self.send(screen))

    async def answer_tap(self, toast: str | None = None) -> None:
        if self.tap:
            await if_possible(self.tap.answer(toast))

    async def expect(self, question: StrEnum | None) -> None:
        await self.conversation.expect(self.reader.id, question)

    async def keep_draft(self, text: str) -> int:
        return (await self.conversation.keep_drafts(self.reader.id, [text]))[0]
