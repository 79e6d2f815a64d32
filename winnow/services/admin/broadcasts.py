from typing import Any

from winnow.db.operations import broadcasts
from winnow.db.operations.broadcasts import Broadcast
from winnow.services.base import Service


class BroadcastService(Service):
    """A message to every reader."""

    async def draft(self, text: str, entities: list[dict[str, Any]]) -> tuple[Broadcast, int]:
        """Stores it unsent. Also returns how many readers it would reach."""
        async with self.database.transaction() as tx:
            return await broadcasts.draft(tx, text, entities), await broadcasts.audience(tx)

    async def set_running(
        self, broadcast_id: int, is_on: bool | None
    ) -> tuple[Broadcast | None, int]:
        """Starts, resumes or stops it; None does neither. Also returns how many still await it."""
        async with self.database.transaction() as tx:
            if is_on:
                await broadcasts.start(tx, broadcast_id, self.clock())
            elif is_on is not None:
                await broadcasts.stop(tx, broadcast_id)
            broadcast = await broadcasts.get(tx, broadcast_id)
            return broadcast, await broadcasts.waiting(tx, broadcast_id)
