"""One-time links. Only a token's hash is stored, so a copy of the database admits nobody."""

import secrets
from datetime import datetime, timedelta
from enum import Enum, auto

from winnow.db.accounts.revocations import Revocation, RevocationLog
from winnow.db.columns import hash_key
from winnow.db.database import Transaction
from winnow.db.tables import invites

LIFETIME = timedelta(days=7)


class Grant(Enum):
    """What an invitation makes of whoever uses it."""

    READER = auto()
    OWNER = auto()


async def create(tx: Transaction, grant: Grant, now: datetime) -> str:
    token = secrets.token_urlsafe(24)
    await tx.execute(
        invites.insert().values(
            token_digest=hash_key(token),
            makes_owner=grant is Grant.OWNER,
            expires_at=now + LIFETIME,
        )
    )
    return token


async def redeem(
    tx: Transaction, token: str, now: datetime, revocations: RevocationLog, *, owner_only: bool
) -> Grant | None:
    statement = invites.delete().where(
        invites.c.token_digest == hash_key(token), invites.c.expires_at > now
    )
    if owner_only:
        statement = statement.where(invites.c.makes_owner)
    makes_owner = await tx.scalar(statement.returning(invites.c.makes_owner))
    if makes_owner is None:
        return None
    await revocations.record(tx, Revocation(hash_key(token), True, now))
    return Grant.OWNER if makes_owner else Grant.READER


async def revoke_owner_links(tx: Transaction) -> None:
    await tx.execute(invites.delete().where(invites.c.makes_owner))
