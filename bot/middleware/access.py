"""Who is writing, and what they may do."""

from collections.abc import Awaitable, Callable
from typing import Any

from aiogram.enums import ChatType
from aiogram.types import Message, TelegramObject, User

from bot.context import ReaderContext
from bot.ui.translator import language_of
from winnow.services.accounts import AccountService, Sender

Handler = Callable[[TelegramObject, dict[str, Any]], Awaitable[Any]]

ABOUT_OWN_DATA = ("/privacy", "/export", "/forget")


def sender_of(user: User) -> Sender:
    name = f"@{user.username}" if user.username else user.first_name
    return Sender(user.id, name, language_of(user.language_code), bool(user.language_code))


def _wants_in(update: TelegramObject) -> bool:
    """A stray tap, or blocking the bot, must not bring back somebody who was just forgotten."""
    message: Message | None = getattr(update, "message", None)
    return message is not None and not (message.text or "").lower().startswith(ABOUT_OWN_DATA)


async def identify(handler: Handler, update: TelegramObject, data: dict[str, Any]) -> Any:
    """Gives handlers `reader` (None for a stranger), `is_admin`, `t` and, with a reader, `ctx`."""
    accounts: AccountService = data["accounts"]
    user, chat = data.get("event_from_user"), data.get("event_chat")
    reader = None
    if user and chat and chat.type == ChatType.PRIVATE:
        reader = await accounts.identify(sender_of(user), wants_in=_wants_in(update))
    language = reader.language if reader else language_of(user.language_code if user else None)
    is_admin, t = accounts.is_admin(reader), data["texts"][language]
    data |= {"reader": reader, "is_admin": is_admin, "t": t}
    if reader:
        tap, now = getattr(update, "callback_query", None), data["clock"]()
        data["ctx"] = ReaderContext(
            data["bot"], reader, is_admin, t, data["inbox_id"], now, tap, data["conversation"]
        )
    return await handler(update, data)
