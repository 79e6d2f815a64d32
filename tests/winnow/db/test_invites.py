import asyncio
from pathlib import Path

import pytest

from tests.support.factories.world import NOW
from winnow.db import tables
from winnow.db.accounts import invites
from winnow.db.accounts.invites import LIFETIME, Grant
from winnow.db.accounts.revocations import RevocationLog


async def create(database, grant):
    async with database.transaction() as tx:
        return await invites.create(tx, grant, NOW)


async def redeem(database, token, now=NOW):
    async with database.transaction() as tx:
        return await invites.redeem(tx, token, now, RevocationLog(Path()), owner_only=False)


@pytest.mark.parametrize("grant", Grant)
async def test_of_many_who_race_for_a_link_one_gets_in(database, grant):
    token = await create(database, grant)
    outcomes = await asyncio.gather(*(redeem(database, token) for _ in range(10)))
    assert [outcome for outcome in outcomes if outcome] == [grant]


async def test_only_the_exact_token_works_and_only_in_time(database):
    token = await create(database, Grant.OWNER)
    async with database.transaction() as tx:
        stored = await tx.scalar(tables.invites.select())
    for guess in ("", "%", token[:-1], token.swapcase(), stored.hex()):
        assert await redeem(database, guess) is None
    assert await redeem(database, token, NOW + LIFETIME) is None
    assert await redeem(database, token) is Grant.OWNER
    assert len(token) >= 32
