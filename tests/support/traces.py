"""What the database holds, whatever its tables are."""

import sqlalchemy as sa

from winnow.db.tables import metadata

# The inbox empties itself just after each update, and jobs come and go on their own.
PASSING = {"inbox", "job_runs"}


async def rows_by_table(database):
    """Each row as a dict of its columns."""
    async with database.snapshot() as tx:
        return {
            name: list(await tx.scalars(sa.select(sa.func.to_jsonb(table.table_valued()))))
            for name, table in metadata.tables.items()
            if name not in PASSING
        }


async def tables_holding(database, text):
    tables = await rows_by_table(database)
    return {name for name, rows in tables.items() if text.lower() in str(rows).lower()}


async def rows_of_reader(database, reader_id):
    """Of every table that has any."""
    found = {
        name: sorted(
            (
                row
                for row in rows
                if row.get("id" if name == "readers" else "reader_id") == reader_id
            ),
            key=str,
        )
        for name, rows in (await rows_by_table(database)).items()
    }
    return {name: rows for name, rows in found.items() if rows}
