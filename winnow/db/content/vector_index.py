"""The HNSW index of the archive. Without it, a search reads every vector and is exact."""

import logging

import sqlalchemy as sa

from winnow.db.database import Database, Lock, Transaction
from winnow.db.schema import pgvector_version

log = logging.getLogger(__name__)

SAFE_FROM = (0, 8, 4)  # Earlier pgvectors can corrupt an HNSW index, or fail to vacuum it.
INDEX_PREFIX = "vectors_hnsw_"
MOST_DIMENSIONS = 4000  # That pgvector can index.

_FOR_BUILDING = {
    # A graph that outgrows this is built on disk, many times slower. It is taken only as needed.
    "maintenance_work_mem": "512MB",
    # Workers would take the chat's cores, and more shared memory than a container has.
    "max_parallel_maintenance_workers": "0",
}


async def build(database: Database, encoder: int, dimension: int) -> None:
    """One for each encoder, since HNSW needs a fixed dimension. It blocks no reads or writes."""
    name = f"{INDEX_PREFIX}{encoder:d}"
    # One that another process is building looks just like one whose building was cut short.
    async with database.claim(Lock.SEARCH_INDEX) as is_ours, database.autocommit() as connection:
        is_valid = (await _indices(connection)).get(name)
        if not is_ours or is_valid or dimension > MOST_DIMENSIONS:
            return
        if await pgvector_version(connection) < SAFE_FROM:
            return
        if is_valid is not None:  # Its building was cut short.
            await connection.execute(sa.text(f"DROP INDEX CONCURRENTLY {name}"))
        for setting, value in _FOR_BUILDING.items():
            await connection.execute(sa.select(sa.func.set_config(setting, value, False)))
        await connection.execute(
            sa.text(
                f"CREATE INDEX CONCURRENTLY {name} ON vectors USING hnsw "
                f"((vector::halfvec({dimension:d})) halfvec_ip_ops) WHERE encoder_id = {encoder:d}"
            )
        )


async def drop_if_unsafe(tx: Transaction) -> None:
    """The data may have come from a newer pgvector, or from a Winnow that did not check."""
    if await pgvector_version(tx) >= SAFE_FROM:
        return
    for name in await _indices(tx):
        log.info("Dropping the index %s, which this pgvector could damage", name)
        await tx.execute(sa.text(f"DROP INDEX IF EXISTS {name}"))


async def _indices(tx: Transaction) -> dict[str, bool]:
    """Whether each is complete, by name."""
    query = sa.text(
        "SELECT relname, indisvalid FROM pg_index JOIN pg_class ON oid = indexrelid "
        "WHERE indrelid = 'vectors'::regclass AND relname ~ :pattern"
    )
    return dict((await tx.execute(query, {"pattern": f"^{INDEX_PREFIX}[0-9]+$"})).all())
