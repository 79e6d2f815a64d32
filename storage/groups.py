from sqlalchemy.dialects.postgresql import insert

from storage.database import Transaction
from storage.tables import greeted_groups


async def is_first_visit(tx: Transaction, chat_id: int) -> bool:
    statement = insert(greeted_groups).values(chat_id=chat_id).on_conflict_do_nothing()
    return await tx.scalar(statement.returning(greeted_groups.c.chat_id)) is not None
