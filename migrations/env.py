"""The program hands in its connection; the `alembic` command reads WINNOW_DATABASE_URL."""

import asyncio
import os
from importlib import import_module

import sqlalchemy as sa
from alembic import context


def run(connection: sa.Connection, metadata: sa.MetaData | None = None) -> None:
    context.configure(connection=connection, target_metadata=metadata)
    with context.begin_transaction():
        context.run_migrations()


async def run_from_command_line() -> None:
    # Loaded by name: only `alembic revision --autogenerate` looks up at the storage layer.
    tables, database = import_module("winnow.db.tables"), import_module("winnow.db.database")
    async with database.connect(os.environ["WINNOW_DATABASE_URL"]) as db, db.transaction() as tx:
        await tx.run_sync(run, tables.metadata)


if "connection" in context.config.attributes:
    run(context.config.attributes["connection"])
else:
    asyncio.run(run_from_command_line())
