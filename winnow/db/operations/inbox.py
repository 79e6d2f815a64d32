"""Telegram updates, stored before Telegram is told that they arrived.

Every tap passes through here, so each step is one plain statement on the process's session.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from winnow.db.columns import hash_key
from winnow.db.database import Transaction
from winnow.db.lock_session import LockSession
from winnow.db.tables import inbox

_RECEIVE = """
    INSERT INTO inbox (chat_id, payload, update_digest, received_at)
    SELECT *, $4 FROM unnest($1::bigint[], $2::text[], $3::bytea[]) ON CONFLICT DO NOTHING"""
_OLDEST = """
    SELECT id, payload, replays FROM inbox
    WHERE chat_id = $1 AND id <> $2 ORDER BY id LIMIT 1"""
# It need not wait for the disk: if a crash of the server undoes it, the update is only replayed.
_FINISH = f"""
    WITH finished AS (
        UPDATE inbox SET chat_id = NULL, payload = NULL
        WHERE id = $2 AND set_config('synchronous_commit', 'off', true) = 'off'
    ) {_OLDEST}"""


class StoredUpdate(NamedTuple):
    """An update in the inbox, with how often it has been taken up again after a restart."""

    id: int
    payload: str
    replays: int


async def receive(session: LockSession, updates: Sequence[tuple[int, str]], now: datetime) -> None:
    """Stores each chat id and payload in order, less any that were delivered before.

    An update is known by its whole content: Telegram restarts its ids after a quiet week.
    """
    chat_ids, payloads = zip(*updates, strict=True)
    await session.fetch(_RECEIVE, chat_ids, payloads, list(map(hash_key, payloads)), now)


async def oldest(session: LockSession, chat_id: int) -> StoredUpdate | None:
    return next(map(StoredUpdate._make, await session.fetch(_OLDEST, chat_id, 0)), None)


async def finish(session: LockSession, chat_id: int, entry: StoredUpdate) -> StoredUpdate | None:
    """Returns the chat's next update."""
    return next(map(StoredUpdate._make, await session.fetch(_FINISH, chat_id, entry.id)), None)


async def count_replay(session: LockSession, entry: StoredUpdate) -> None:
    await session.fetch("UPDATE inbox SET replays = replays + 1 WHERE id = $1", entry.id)


async def last_id(session: LockSession) -> int:
    ((found,),) = await session.fetch("SELECT coalesce(max(id), 0) FROM inbox")
    return int(found)


async def waiting_chats(session: LockSession) -> list[int]:
    """Those that have waited longest come first."""
    query = "SELECT chat_id FROM inbox WHERE chat_id IS NOT NULL GROUP BY 1 ORDER BY min(id)"
    return [chat_id for (chat_id,) in await session.fetch(query)]


async def waiting(tx: Transaction) -> int:
    query = sa.select(sa.func.count()).where(inbox.c.chat_id.is_not(None))
    return (await tx.execute(query)).scalar_one()
