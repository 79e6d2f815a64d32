"""Brings a database to the schema that this program expects."""

from importlib.resources import files

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from domain.errors import WinnowError
from storage.database import Database, Lock, Transaction, lock_until_commit

OLDEST_PGVECTOR = (0, 8)  # The first with iterative index scans.


async def migrate(database: Database) -> None:
    async with database.transaction() as tx:
        await lock_until_commit(tx, Lock.MIGRATION)
        await _require_utf8(tx)
        await _require_pgvector(tx)
        try:
            await tx.run_sync(_upgrade)
        except sa.exc.DBAPIError as error:
            raise WinnowError(
                "Cannot create Winnow's tables. It needs a database of its own, owned by its user. "
                f"Postgres said: {error.orig}"
            ) from None


async def _require_utf8(tx: Transaction) -> None:
    encoding = await tx.scalar(sa.text("SHOW server_encoding"))
    if encoding != "UTF8":
        raise WinnowError(f"The database's encoding is {encoding}. Create it with ENCODING 'UTF8'.")


async def _require_pgvector(tx: Transaction) -> None:
    try:
        await tx.execute(sa.text("CREATE EXTENSION IF NOT EXISTS vector"))
    except sa.exc.DBAPIError as error:
        raise WinnowError(
            "The database lacks pgvector. Install it on the server, then run `CREATE EXTENSION "
            f"vector` in this database as a superuser. Postgres said: {error.orig}"
        ) from None
    version = await tx.scalar(
        sa.text("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
    )
    if tuple(map(int, version.split(".")[:2])) < OLDEST_PGVECTOR:
        raise WinnowError(f"The server has pgvector {version}; Winnow needs 0.8 or newer.")


def _upgrade(connection: sa.Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    current = MigrationContext.configure(connection).get_current_revision()
    if current is not None and current not in known:
        raise WinnowError(
            f"The database was written by a newer Winnow (schema {current}). Upgrade the program."
        )
    command.upgrade(config, "head")
