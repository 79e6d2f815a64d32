"""Who is writing, and what they may do."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from aiogram.enums import ChatType
from aiogram.types import Message, TelegramObject, User

from bot.ui.translator import language_of
from winnow.db.accounts import erasure, invites, readers
from winnow.db.accounts.readers import Reader
from winnow.db.accounts.revocations import Revocation, RevocationLog, of_account, of_ban
from winnow.db.database import Database, Transaction
from winnow.db.operations import outbox
from winnow.db.operations.outbox import NoticeKind
from winnow.domain.clock import Clock

Handler = Callable[[TelegramObject, dict[str, Any]], Awaitable[Any]]

ABOUT_OWN_DATA = ("/privacy", "/export", "/forget")


@dataclass(frozen=True)
class Access:
    admin_ids: frozenset[int]
    is_open: bool
    clock: Clock
    revocations: RevocationLog

    def is_admin(self, reader: Reader | None) -> bool:
        return reader is not None and (reader.is_owner or reader.telegram_id in self.admin_ids)

    def lets_in(self, user: User) -> bool:
        return self.is_open or user.id in self.admin_ids

    async def recognise(self, tx: Transaction, user: User, *, wants_in: bool) -> Reader | None:
        """The reader behind a private chat, admitted now if they need no invitation."""
        reader = await readers.find(tx, user.id)
        if reader is None and not (wants_in and self.lets_in(user)):
            return None
        return await self.admit(tx, user, reader)

    async def admit(self, tx: Transaction, user: User, known: Reader | None) -> Reader:
        # Telegram leaves the language out of some updates.
        language = language_of(user.language_code or (known.telegram_language if known else None))
        name = f"@{user.username}" if user.username else user.first_name
        if known and (known.telegram_language, known.name, known.has_blocked_bot) == (
            language,
            name,
            False,
        ):
            return known
        return await readers.admit(tx, user.id, language, self.clock(), name)

    async def set_banned(self, tx: Transaction, reader: Reader, is_banned: bool) -> None:
        now = self.clock()
        await erasure.set_banned(tx, reader, is_banned, now)
        await self.revocations.record(tx, Revocation(of_ban(reader.telegram_id), is_banned, now))

    async def forget(self, tx: Transaction, reader: Reader) -> None:
        now, account = self.clock(), of_account(reader.telegram_id, reader.joined_at)
        await erasure.erase(tx, reader.id, now)
        await self.revocations.record(tx, Revocation(account, True, now))

    async def renew_owner_token(self, tx: Transaction) -> str | None:
        """A token that makes its first user the owner, if the bot has no admin."""
        await invites.revoke_owner_links(tx)
        if self.admin_ids or await readers.admins(tx, self.admin_ids):
            return None
        return await invites.create(tx, invites.Grant.OWNER, self.clock())

    async def tell_admins(self, tx: Transaction, kind: NoticeKind, **facts: object) -> None:
        for admin in await readers.admins(tx, self.admin_ids):
            await outbox.put(tx, outbox.Notice(admin.id, kind, facts), self.clock())


def _wants_in(update: TelegramObject) -> bool:
    """A stray tap, or blocking the bot, must not bring back somebody who was just forgotten."""
    message: Message | None = getattr(update, "message", None)
    return message is not None and not (message.text or "").lower().startswith(ABOUT_OWN_DATA)


async def identify(handler: Handler, update: TelegramObject, data: dict[str, Any]) -> Any:
    """Middleware that gives handlers `reader` (None for a stranger), `is_admin` and `t`."""
    access: Access = data["access"]
    database: Database = data["database"]
    user, chat = data.get("event_from_user"), data.get("event_chat")
    reader = None
    if user and chat and chat.type == ChatType.PRIVATE:
        async with database.transaction() as tx:
            reader = await access.recognise(tx, user, wants_in=_wants_in(update))
    language = reader.language if reader else language_of(user.language_code if user else None)
    data |= {"reader": reader, "is_admin": access.is_admin(reader), "t": data["texts"][language]}
    return await handler(update, data)
