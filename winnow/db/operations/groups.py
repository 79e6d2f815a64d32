from sqlalchemy.dialects.postgresql import insert

from winnow.db.database import Transaction
from winnow.db.tables import greeted_groups


async def is_first_visit(tx: Transaction, chat_id: int) -> bool:
    statement = insert(greeted_groups).values(chat_id=chat_id).on_conflict_do_nothing()
    return await tx.scalar(statement.returning(greeted_groups.c.chat_id)) is not None
