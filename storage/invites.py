"""One-time links. Only a token's digest is stored, so a copy of the database admits nobody."""

import secrets
from datetime import datetime, timedelta
from enum import Enum, auto

from storage.columns import digest
from storage.database import Transaction
from storage.revocations import Revocation, RevocationLog
from storage.tables import invites

LIFETIME = timedelta(days=7)


class Grant(Enum):
    READER = auto()
    OWNER = auto()


async def create(tx: Transaction, grant: Grant, now: datetime) -> str:
    token = secrets.token_urlsafe(24)
    await tx.execute(
        invites.insert().values(
            token_digest=digest(token), makes_owner=grant is Grant.OWNER, expires_at=now + LIFETIME
        )
    )
    return token


async def redeem(
    tx: Transaction, token: str, now: datetime, revocations: RevocationLog, *, owner_only: bool
) -> Grant | None:
    statement = invites.delete().where(
        invites.c.token_digest == digest(token), invites.c.expires_at > now
    )
    if owner_only:
        statement = statement.where(invites.c.makes_owner)
    makes_owner = await tx.scalar(statement.returning(invites.c.makes_owner))
    if makes_owner is None:
        return None
    await revocations.record(tx, Revocation(digest(token), True, now))
    return Grant.OWNER if makes_owner else Grant.READER


async def revoke_owner_links(tx: Transaction) -> None:
    await tx.execute(invites.delete().where(invites.c.makes_owner))
