"""A command asks something, and the reader's next plain message answers."""

from enum import StrEnum

from aiogram import F
from aiogram.filters import Filter, MagicData, and_f

from storage import readers
from storage.database import Database
from storage.readers import Reader


class Question(StrEnum):
    SEARCH = "search"
    TIME_ZONE = "time-zone"
    BROADCAST = "broadcast"


def answers(question: Question) -> Filter:
    return and_f(MagicData(F.reader.awaiting == question), F.text, ~F.text.startswith("/"))


async def expect(database: Database, reader: Reader, question: str | None) -> None:
    async with database.transaction() as tx:
        await readers.set_awaiting(tx, reader.id, question)
