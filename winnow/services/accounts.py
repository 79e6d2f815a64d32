from dataclasses import dataclass, replace
from typing import NamedTuple

from winnow.db.accounts import erasure, invites, reader_export, readers
from winnow.db.accounts.readers import Reader
from winnow.db.accounts.revocations import Revocation, RevocationLog, of_account
from winnow.db.content import channels, sources
from winnow.db.content.channels import Channel
from winnow.db.database import Transaction
from winnow.db.operations import outbox
from winnow.db.operations.outbox import NoticeKind
from winnow.domain.notifications import NotificationSchedule
from winnow.services.base import Service


class Sender(NamedTuple):
    """Whoever sent an update, as Telegram presents them. They need not be a reader."""

    telegram_id: int
    name: str
    language: str
    has_language: bool
    """False if Telegram left it out of the update, so that `language` is only the default."""


class Onboarding(NamedTuple):
    """What waits for somebody who starts the bot. The last two are only for an admin."""

    reader: Reader | None
    awaiting_consent: list[Channel]
    awaiting_approval: list[Channel]
    needs_sources: bool


@dataclass(frozen=True)
class AccountService(Service):
    """Who may use the bot and who is an admin, a reader's settings, and their own data."""

    admin_ids: frozenset[int]
    is_open: bool
    revocations: RevocationLog

    def is_admin(self, reader: Reader | None) -> bool:
        return reader is not None and (reader.is_owner or reader.telegram_id in self.admin_ids)

    def lets_in(self, telegram_id: int) -> bool:
        return self.is_open or telegram_id in self.admin_ids

    async def identify(self, sender: Sender, *, wants_in: bool) -> Reader | None:
        """The reader behind a private chat, admitted now if they need no invitation."""
        async with self.database.transaction() as tx:
            reader = await readers.find(tx, sender.telegram_id)
            if reader is None and not (wants_in and self.lets_in(sender.telegram_id)):
                return None
            return await self._admit(tx, sender, reader)

    async def start(self, sender: Sender, reader: Reader | None, token: str | None) -> Onboarding:
        """Redeems the invitation, if there is one."""
        async with self.database.transaction() as tx:
            # Somebody who is already in does not use up an invitation meant for a friend.
            grant = token and await invites.redeem(
                tx, token, self.clock(), self.revocations, owner_only=reader is not None
            )
            if grant:
                reader = await self._admit(tx, sender, reader)
                if grant is invites.Grant.OWNER:
                    await readers.make_owner(tx, reader.id)
                reader = await readers.get(tx, reader.id)
            offered = await channels.awaiting_consent(tx, sender.telegram_id)
            if not (reader and self.is_admin(reader)):
                return Onboarding(reader, offered, [], needs_sources=False)
            requested = await channels.awaiting_approval(tx)
            return Onboarding(reader, offered, requested, not await sources.listing(tx, reader.id))

    async def set_blocked_bot(self, telegram_id: int, is_blocked: bool) -> None:
        async with self.database.transaction() as tx:
            await readers.set_blocked_bot(tx, telegram_id, is_blocked)

    async def choose_language(self, reader: Reader, code: str) -> None:
        """Going back to Telegram's own language means following it again."""
        chosen = None if code == reader.telegram_language else code
        async with self.database.transaction() as tx:
            await readers.choose_language(tx, reader.id, chosen)

    async def set_replaces_cards(self, reader: Reader, is_on: bool) -> Reader:
        async with self.database.transaction() as tx:
            await readers.set_replaces_cards(tx, reader.id, is_on)
        return replace(reader, replaces_cards=is_on)

    async def set_notifications(self, reader: Reader, wanted: NotificationSchedule) -> Reader:
        if wanted != reader.notifications:
            async with self.database.transaction() as tx:
                await readers.set_notifications(tx, reader.id, wanted, self.clock())
        return replace(reader, notifications=wanted)

    async def export(self, reader_id: int) -> bytes:
        async with self.database.transaction() as tx:
            return await reader_export.read(tx, reader_id)

    async def forget(self, reader: Reader) -> None:
        now, account = self.clock(), of_account(reader.telegram_id, reader.joined_at)
        async with self.database.transaction() as tx:
            await erasure.erase(tx, reader.id, now)
            await self.revocations.record(tx, Revocation(account, True, now))

    async def admins_or_owner_token(self) -> tuple[list[Reader], str | None]:
        """If the bot has no admin, a new token makes its first user the owner. Older ones lapse."""
        async with self.database.transaction() as tx:
            await invites.revoke_owner_links(tx)
            admins = await readers.admins(tx, self.admin_ids)
            if admins or self.admin_ids:
                return admins, None
            return [], await invites.create(tx, invites.Grant.OWNER, self.clock())

    async def notify_admins(self, tx: Transaction, kind: NoticeKind, **facts: object) -> None:
        """In the caller's transaction, so that the notice is sent only if its cause is stored."""
        for admin in await readers.admins(tx, self.admin_ids):
            await outbox.put(tx, outbox.Notice(admin.id, kind, facts), self.clock())

    async def _admit(self, tx: Transaction, sender: Sender, known: Reader | None) -> Reader:
        language = known.telegram_language if known and not sender.has_language else sender.language
        current = language, sender.name, False
        if known and (known.telegram_language, known.name, known.has_blocked_bot) == current:
            return known
        return await readers.admit(tx, sender.telegram_id, language, self.clock(), sender.name)
