"""Runs pg_dump on the database that the pool is connected to."""

import asyncio
import os
import shutil
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

import sqlalchemy as sa

from domain.errors import WinnowError
from storage.binaries import MAJOR_VERSION, binary
from storage.database import CONNECT_SECONDS, Database, Transaction

_DEFAULTS = {
    "PGHOST": "/run/postgresql,/var/run/postgresql,/tmp,localhost",  # Where asyncpg looks.
    "PGCONNECT_TIMEOUT": str(CONNECT_SECONDS),
}
# The rest of a URL's options are secrets, or server settings that only asyncpg takes there.
_FOR_LIBPQ = frozenset(
    {"host", "port", "dbname", "user", "passfile", "service", "target_session_attrs"}
    | {"sslmode", "sslnegotiation", "sslcert", "sslkey", "sslrootcert", "sslcrl"}
)
_SERVER = sa.text(
    "SELECT current_setting('server_version_num')::int / 10000, ssl "
    "FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
)


async def dump(database: Database, tx: Transaction, path: Path) -> None:
    """It reads one snapshot, and holds up no reader or writer."""
    url, password = split_password(database.url)
    schema = await tx.scalar(sa.select(sa.func.current_schema()))
    tool = await asyncio.create_subprocess_exec(
        await _program(tx, url),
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


async def _program(tx: Transaction, url: str) -> str:
    """The embedded pg_dump is built without TLS, and like any other refuses a newer server."""
    version, is_encrypted = (await tx.execute(_SERVER)).one()
    # Behind a proxy that ends TLS, the server does not know of it.
    is_encrypted |= "sslmode=require" in url or "sslmode=verify" in url
    if version <= MAJOR_VERSION and not is_encrypted:
        return binary("pg_dump")
    if program := shutil.which("pg_dump"):
        return program
    reason = "is reached over TLS" if is_encrypted else f"runs PostgreSQL {version}"
    raise WinnowError(
        f"The server {reason}, and Winnow's own pg_dump is not built for that. Install "
        f"the client programs of PostgreSQL {version} or newer, so that their pg_dump is on PATH."
    )
