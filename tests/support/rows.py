"""Fills and reads every table, whichever revision of the schema made it."""

import asyncio
from collections import defaultdict
from contextlib import asynccontextmanager, suppress

import asyncpg

from winnow.db.database import connect
from winnow.db.schema import upgrade

AWKWARD_TEXT = 'ёж\t"\\N"\r\n\\.\nCOPY "public"."bans" ("telegram_id") FROM stdin;\n🦔'
_SAMPLES = {
    "bool": "true",
    "bytea": r"\x00ff0a5c2e",
    "halfvec": "[0.1,-65504]",
    "interval": "-1 day 2 hours",
    "jsonb": r'{"a": "\n\\"}',
    "text": AWKWARD_TEXT,
    "timestamptz": "2026-03-01 12:00:00.000001+03",
    "float8": "0.30000000000000004",
    "_int8": "{1,2}",
    "_text": '{"a b",NULL}',
}
_COLUMNS = """
    SELECT table_name, column_name, udt_name, is_identity = 'YES' OR is_generated = 'ALWAYS'
    FROM information_schema.columns
    WHERE table_schema = current_schema() AND table_name != 'alembic_version' AND udt_name != 'xid8'
"""
_DEFINITIONS = """
    SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint
    WHERE connamespace = 'public'::regnamespace AND conname NOT LIKE 'alembic%'
    UNION SELECT indexdef FROM pg_indexes
    WHERE schemaname = 'public' AND tablename NOT LIKE 'alembic%'
    UNION SELECT concat_ws(' ', table_name, column_name, udt_name, character_maximum_length,
                           is_nullable, is_identity, column_default, generation_expression)
    FROM information_schema.columns
    WHERE table_schema = 'public' AND table_name NOT LIKE 'alembic%'
"""


@asynccontextmanager
async def connected(url):
    connection = await asyncpg.connect(url)
    try:
        yield connection
    finally:
        await connection.close()


async def ask(url, query):
    async with connected(url) as connection:
        return await connection.fetchval(query)


async def eventually(url, query):
    async with asyncio.timeout(60):
        while True:
            with suppress(OSError, asyncpg.PostgresError):
                return await ask(url, query)
            await asyncio.sleep(0.05)


async def filled(url, revision="head"):
    """Gives each table one row. Every number is 1, so every reference holds."""
    async with connect(url) as database, database.transaction() as tx:
        await upgrade(tx, revision)
    async with connected(url) as connection:
        await connection.execute("SET session_replication_role = replica")  # In any order.
        kinds = defaultdict(dict)
        for table, column, kind, is_automatic in await connection.fetch(_COLUMNS):
            if not is_automatic:
                kinds[table][f'"{column}"'] = kind
        for table, columns in kinds.items():
            places = (f"${n}::text::{kind}" for n, kind in enumerate(columns.values(), 1))
            insert = f"INSERT INTO {table} ({','.join(columns)}) VALUES ({','.join(places)})"
            await connection.execute(insert, *(_SAMPLES.get(k, "1") for k in columns.values()))
        await connection.execute("UPDATE readers SET cadence = 'off'")
        await connection.execute("UPDATE invites SET token_digest = 'not revoked'")
    return url


async def cells(url):
    """Each value as (table, column, text), but for the ids of transactions."""
    async with connected(url) as connection:
        await connection.execute("SET timezone = 'UTC'")
        return {
            (table, column, value)
            for table, column, *_ in await connection.fetch(_COLUMNS)
            for (value,) in await connection.fetch(f'SELECT "{column}"::text FROM {table}')
        }


async def definitions(url):
    async with connected(url) as connection:
        return {definition for (definition,) in await connection.fetch(_DEFINITIONS)}
