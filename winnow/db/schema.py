"""Brings a database to the schema that this program expects."""

import re
from collections.abc import Awaitable, Callable
from importlib.resources import files

import sqlalchemy as sa

from winnow.db.database import Database, Lock, Transaction, lock_until_commit
from winnow.db.errors import is_transient
from winnow.domain.errors import WinnowError

OLDEST_POSTGRES = 15  # The first with NULLS NOT DISTINCT.
OLDEST_PGVECTOR = (0, 8)  # The first with iterative index scans.


def revisions() -> list[str]:
    """Oldest first. Read off the scripts' names, since Alembic is slow to import."""
    names = (script.name for script in (files("migrations") / "versions").iterdir())
    return sorted(name.partition("_")[0] for name in names if name.endswith(".py"))


async def revision_of(tx: Transaction) -> str | None:
    """None if Winnow has never used this database."""
    if await tx.scalar(sa.text("SELECT to_regclass('alembic_version') IS NULL")):
        return None
    revision: str | None = await tx.scalar(sa.text("SELECT version_num FROM alembic_version"))
    if revision and not (revision.isdecimal() and len(revision) == len(revisions()[0])):
        raise WinnowError("The database belongs to another program. Winnow needs its own.")
    return revision


async def server_version(tx: Transaction) -> int:
    return int(await tx.scalar(sa.text("SHOW server_version_num"))) // 10_000


async def pgvector_version(tx: Transaction) -> tuple[int, ...]:
    """That of the library which runs. The database's own record names the one that set it up."""
    query = sa.text("SELECT default_version FROM pg_available_extensions WHERE name = 'vector'")
    return tuple(map(int, re.findall(r"\d+", await tx.scalar(query) or "")))


def require_known(revision: str, holder: str) -> None:
    if revision not in revisions():
        raise WinnowError(
            f"{holder} was written by a newer Winnow (schema {revision}). Upgrade the program."
        )


async def migrate(
    database: Database, before_upgrade: Callable[[], Awaitable[None]] | None = None
) -> None:
    """Of several processes that start at once, one upgrades and the others wait for it."""
    async with database.transaction() as tx:
        await lock_until_commit(tx, Lock.MIGRATION)
        current = await revision_of(tx)
        if current == revisions()[-1]:
            return
        if current is not None:
            require_known(current, "The database")
            if before_upgrade:
                await before_upgrade()
        await upgrade(tx)


async def upgrade(tx: Transaction, revision: str = "head") -> None:
    if (version := await server_version(tx)) < OLDEST_POSTGRES:
        raise WinnowError(
            f"The server runs PostgreSQL {version}; Winnow needs {OLDEST_POSTGRES} or newer."
        )
    await _require_utf8(tx)
    await _require_pgvector(tx)
    try:
        await tx.run_sync(_run_scripts, revision)
    except sa.exc.DBAPIError as error:
        if is_transient(error):
            raise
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
        if is_transient(error):
            raise
        raise WinnowError(
            "The database lacks pgvector. Install it on the server, then run `CREATE EXTENSION "
            f"vector` in this database as a superuser. Postgres said: {error.orig}"
        ) from None
    version = await tx.scalar(
        sa.text("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
    )
    if tuple(map(int, version.split(".")[:2])) < OLDEST_PGVECTOR:
        raise WinnowError(f"The server has pgvector {version}; Winnow needs 0.8 or newer.")


def _run_scripts(connection: sa.Connection, revision: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    command.upgrade(config, revision)
