from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from winnow.db.accounts import erasure, invites, readers
from winnow.db.accounts.readers import Reader
from winnow.db.accounts.revocations import Revocation, of_ban
from winnow.db.interactions import analytics, reports
from winnow.db.interactions.analytics import RatingCounts
from winnow.domain.posts import Review
from winnow.services.accounts import AccountService
from winnow.services.base import Service
from winnow.services.paging import Page


class ReaderActivity(NamedTuple):
    """What an admin may know of a reader: how much they read, and never what."""

    reader: Reader
    is_admin: bool
    ratings: RatingCounts
    last_seen: datetime


@dataclass(frozen=True)
class ModerationService(Service):
    """Invitations, bans, and the review of reported posts."""

    accounts: AccountService

    async def invite(self) -> str:
        """A token that admits one reader."""
        async with self.database.transaction() as tx:
            return await invites.create(tx, invites.Grant.READER, self.clock())

    async def find_reader(self, reader_id: int) -> Reader | None:
        async with self.database.transaction() as tx:
            return next(iter(await readers.among_ids(tx, [reader_id])), None)

    async def list_readers(self, page_number: int) -> tuple[Page[ReaderActivity], int]:
        """Those last seen come first. Also returns the number of all readers."""
        async with self.database.snapshot() as tx:
            seen = await analytics.last_seen(tx)
            page = Page.of(list(seen), page_number)
            found = await readers.among_ids(tx, page.items)
            ratings = await analytics.by_reader(tx, page.items)
        listed = [
            ReaderActivity(
                r, self.accounts.is_admin(r), ratings.get(r.id, RatingCounts()), seen[r.id]
            )
            for r in sorted(found, key=lambda reader: page.items.index(reader.id))
        ]
        return Page(listed, page.number, page.count), len(seen)

    async def set_banned(self, reader_id: int, is_banned: bool) -> None:
        """An admin cannot be banned."""
        async with self.database.transaction() as tx:
            for reader in await readers.among_ids(tx, [reader_id]):
                if not (is_banned and self.accounts.is_admin(reader)):
                    ban = Revocation(of_ban(reader.telegram_id), is_banned, self.clock())
                    await erasure.set_banned(tx, reader, is_banned, ban.time)
                    await self.accounts.revocations.record(tx, ban)

    async def reported(self, just_reviewed: int | None = None) -> list[reports.ReportedPost]:
        """Those that await a review come first. The post `just_reviewed` keeps its place."""
        async with self.database.transaction() as tx:
            return await reports.listing(tx, just_reviewed)

    async def review(self, post_id: int, review: Review | None) -> None:
        """None takes an earlier review back."""
        async with self.database.transaction() as tx:
            await reports.review(tx, post_id, review)
