"""Runs pg_dump on the database that the pool is connected to."""

import asyncio
import os
import shutil
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

import sqlalchemy as sa

from winnow.db.database import CONNECT_SECONDS, Database, Transaction
from winnow.db.pgserver.programs import MAJOR_VERSION, program
from winnow.db.schema import server_version
from winnow.domain.errors import WinnowError

_DEFAULTS = {
    "PGHOST": "/run/postgresql,/var/run/postgresql,/tmp,localhost",  # Where asyncpg looks.
    "PGCONNECT_TIMEOUT": str(CONNECT_SECONDS),
}
# The rest of a URL's options are secrets, or server settings that only asyncpg takes there.
_FOR_LIBPQ = frozenset(
    {"host", "port", "dbname", "user", "passfile", "service", "target_session_attrs"}
    | {"sslmode", "sslnegotiation", "sslcert", "sslkey", "sslrootcert", "sslcrl"}
)


async def dump(database: Database, tx: Transaction, path: Path) -> None:
    """It reads one snapshot, and holds up no reader or writer."""
    url, password = split_password(database.url)
    schema = await tx.scalar(sa.select(sa.func.current_schema()))
    tool = await asyncio.create_subprocess_exec(
        await _program(tx),
        *(f"--dbname={url}", "--no-password", f'--schema="{schema}"', f"--file={path}"),
        *("--format=custom", "--compress=1", "--quote-all-identifiers", "--encoding=UTF8"),
        # Any user can read a command line, but not an environment.
        env=_DEFAULTS | dict(os.environ) | ({"PGPASSWORD": password} if password else {}),
        stdin=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        _, said = await tool.communicate()
    finally:
        with suppress(ProcessLookupError):
            tool.kill()
        await tool.wait()
    if tool.returncode:
        raise WinnowError(said.decode(errors="replace").strip() or "pg_dump was killed.")


def split_password(url: str) -> tuple[str, str | None]:
    """The URL as libpq takes it, and the password that it no longer holds."""
    parts = urlsplit(url)
    credentials, at, hosts = parts.netloc.rpartition("@")
    user, _, password = credentials.partition(":")
    options = dict(parse_qsl(parts.query))
    query = urlencode({key: options[key] for key in options if key in _FOR_LIBPQ}, quote_via=quote)
    bare = f"postgresql://{user}{at}{hosts}{parts.path}?{query}"
    return bare, unquote(password) or options.get("password")


async def _program(tx: Transaction) -> str:
    """pg_dump refuses a server that is newer than itself."""
    version = await server_version(tx)
    if version <= MAJOR_VERSION:
        return program("pg_dump")
    if on_path := shutil.which("pg_dump"):
        return on_path
    raise WinnowError(
        f"The server runs PostgreSQL {version}, which is newer than Winnow's pg_dump. Install "
        f"the client programs of PostgreSQL {version} or newer, so that their pg_dump is on PATH."
    )
