from collections.abc import Iterable

from winnow.db.accounts import drafts, readers
from winnow.db.operations import groups
from winnow.services.base import Service


class ConversationService(Service):
    """What a chat must remember between updates."""

    async def expect(self, reader_id: int, question: str | None) -> None:
        """Says what, if anything, the reader's next plain message answers."""
        async with self.database.transaction() as tx:
            await readers.set_awaiting(tx, reader_id, question)

    async def keep_drafts(self, reader_id: int, texts: Iterable[str]) -> list[int]:
        """Stores texts that are too long for a button, which can then carry their ids."""
        async with self.database.transaction() as tx:
            return [await drafts.keep(tx, reader_id, text, self.clock()) for text in texts]

    async def draft(self, reader_id: int, draft_id: int) -> str | None:
        async with self.database.transaction() as tx:
            return await drafts.find(tx, reader_id, draft_id)

    async def is_first_visit(self, group_chat_id: int) -> bool:
        async with self.database.transaction() as tx:
            return await groups.is_first_visit(tx, group_chat_id)
