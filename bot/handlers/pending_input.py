"""A command asks something, and the reader's next plain message answers."""

from enum import StrEnum

from aiogram import F
from aiogram.filters import Filter, MagicData, and_f

from winnow.db.accounts import readers
from winnow.db.accounts.readers import Reader
from winnow.db.database import Database


class PendingInput(StrEnum):
    SEARCH = "search"
    TIME_ZONE = "time-zone"
    BROADCAST = "broadcast"


def answers(question: PendingInput) -> Filter:
    return and_f(MagicData(F.reader.awaiting == question), F.text, ~F.text.startswith("/"))


async def expect(database: Database, reader: Reader, question: str | None) -> None:
    async with database.transaction() as tx:
        await readers.set_awaiting(tx, reader.id, question)
