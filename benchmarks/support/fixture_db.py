"""The database that the speed benchmarks share: 20,000 live posts, 1,000 readers of 500 answers,
and every model serving. It is built once under the data folder, and each use gets a copy."""

import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import asyncpg
from pgvector.asyncpg import register_vector

from benchmarks.support import full_stack, simulated_users
from benchmarks.support.common import CachedEncoder
from jobs.scheduler import Job
from recommender.state.interaction_log import InteractionLog
from winnow.app.settings import load_settings
from winnow.db.accounts import readers
from winnow.db.content import sources, vector_index, vectors
from winnow.db.database import Database, connect
from winnow.db.interactions import events
from winnow.db.operations import job_runs
from winnow.db.pgserver.shared import embedded_postgres
from winnow.db.schema import migrate
from winnow.db.trained import models, networks
from winnow.db.trained.networks import StoredCheckpoint
from winnow.domain.clock import system_clock

POSTS, READERS = 20_000, 1000
KEEPS_FOR_SECONDS = 6 * 3600
"""After that, posts would start to leave the age limit."""


def home(folders: Sequence[Path]) -> Path:
    return load_settings().data_dir / "bench" / "+".join(folder.name for folder in folders)


@asynccontextmanager
async def crowded_database(folders: Sequence[Path]) -> AsyncIterator[Database]:
    """A reader's Telegram id is their number."""
    mark = home(folders) / "built"
    with embedded_postgres(home(folders) / "postgres") as url:
        if not mark.exists() or time.time() - mark.stat().st_mtime > KEEPS_FOR_SECONDS:
            async with _new_database(url, "crowd", "template0") as database:
                await _fill(database, folders)
            mark.touch()
        async with _new_database(url, "copy", "crowd") as database:
            await mark_jobs_done(database)
            yield database


@asynccontextmanager
async def _new_database(url: str, name: str, template: str) -> AsyncIterator[Database]:
    connection = await asyncpg.connect(url)
    await connection.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
    await connection.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy")
    await connection.close()
    own_url = url.replace("@/postgres?", f"@/{name}?")
    async with connect(own_url) as database:
        await migrate(database)
        yield database


async def mark_jobs_done(database: Database) -> None:
    """So that none of the long ones is due."""
    async with database.transaction() as tx:
        for job in (Job.TRAIN, Job.REINDEX, Job.PRUNE):
            now = system_clock()
            await job_runs.finish(
                tx, await job_runs.start(tx, job, now), job_runs.RunStatus.DONE, now
            )


async def _fill(database: Database, folders: Sequence[Path]) -> None:
    encoder, now = CachedEncoder(), system_clock()
    posts = simulated_users.catalogue(simulated_users.real_posts(folders, encoder), POSTS, now)
    log = simulated_users.interactions(posts, encoder, READERS)
    model, weights = full_stack.trained_once(home(folders), log, encoder)
    async with database.transaction() as tx:
        encoder_id = await vectors.encoder_id(tx, encoder.name)
        for source in log.sources:
            await sources.create(tx, source.kind, source.title, source.audience)
        for number in range(1, READERS + 1):
            await readers.admit(tx, number, "en", now, "Reader")
        checkpoint = StoredCheckpoint(full_stack.ADMISSIONS, 0, weights, weights)
        networks_id = await networks.add(tx, encoder_id, checkpoint, True, now)
        await models.add(tx, encoder_id, full_stack.PASSED, model, networks_id, now)
    connection = await asyncpg.connect(database.url)
    await _copy_posts(connection, log, encoder_id)
    async with database.transaction() as tx:
        await tx.exec_driver_sql("SET LOCAL session_replication_role = replica")  # No key checks.
        await events.append_many(tx, log.events)
        await tx.exec_driver_sql(
            """
            INSERT INTO cards (reader_id, post_id, motive, candidate_source, model, other_motives,
                               also_in, context)
            SELECT reader_id, post_id, 'fresh', 'newest', 'untrained', '{}', 0, context
            FROM events WHERE action = 'shown'
            """
        )
    await vector_index.build(database, encoder_id, encoder.dimension)
    await connection.execute("VACUUM ANALYZE")
    await connection.close()


async def _copy_posts(connection: asyncpg.Connection, log: InteractionLog, encoder_id: int) -> None:
    await register_vector(connection)
    posts = log.posts.posts
    await connection.copy_records_to_table(
        "posts",
        columns=[
            "source_id",
            "title",
            "text",
            "url",
            "published_at",
            "stored_at",
            "content_digest",
        ],
        records=((p.source_id, p.title, p.text, p.url, *2 * [p.published_at], b"") for p in posts),
    )
    await connection.copy_records_to_table(
        "vectors",
        columns=["post_id", "encoder_id", "vector", "story", "language"],
        records=(
            (post.id, encoder_id, vector, post.id, post.language)
            for post, vector in zip(posts, log.posts.vectors, strict=True)
        ),
    )
