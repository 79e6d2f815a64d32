"""Column types and expressions that several tables share."""

import hashlib
from collections.abc import Iterable
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.types import UserDefinedType

Time = sa.DateTime(timezone=True)


class TransactionId(UserDefinedType[int]):
    """Postgres's `xid8` column type."""

    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "xid8"


def written_by() -> sa.Column[int]:
    """The transaction that last wrote the row; `change_feed` finds what is new by it."""
    current = sa.func.pg_current_xact_id()
    return sa.Column("txid", TransactionId(), nullable=False, server_default=current, index=True)


def choice(values: type[StrEnum]) -> sa.Enum:
    """An enum kept as text, so that a new member needs no migration."""
    return sa.Enum(
        values, native_enum=False, length=32, values_callable=lambda enum: list(map(str, enum))
    )


def hash_key(*parts: str) -> bytes:
    """A short key for text of any length."""
    return hashlib.blake2b("\0".join(parts).encode(), digest_size=16).digest()


def among(column: sa.ColumnElement[Any], values: Iterable[object]) -> sa.ColumnElement[bool]:
    """`IN` as one array parameter: a statement holds at most 32,767 separate ones."""
    return column == sa.any_(sa.literal(list(values), ARRAY(column.type)))
