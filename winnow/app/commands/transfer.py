"""`winnow import` and `winnow export`."""

import sys
from pathlib import Path

from jobs.embed import embed_backlog
from recommender.interface import Recommender
from winnow.app.progress import progress_bar
from winnow.app.settings import Settings
from winnow.app.wiring.database import open_database
from winnow.app.wiring.ranking import open_recommender
from winnow.db.content import vectors
from winnow.db.database import Database
from winnow.domain.clock import system_clock
from winnow.domain.errors import WinnowError
from winnow.ingest.dataset import Dataset
from winnow.ingest.files import read_path
from winnow.ingest.parse.feeds import Feed
from winnow.services.exporting import export_dataset
from winnow.services.importing import import_dataset, import_feed
from winnow.services.subscriptions import Subscriber, queue_feeds


async def import_paths(settings: Settings, paths: list[Path], *, shift_to_now: bool) -> None:
    """A path that cannot be read is reported, and the others go in all the same."""
    failures = 0
    async with open_database(settings) as database:
        for path in paths:
            try:
                summary = await store_path(settings, database, path, shift_to_now)
                print(f"{path}: {summary}", flush=True)
            except WinnowError as error:
                print(error, file=sys.stderr)
                failures += 1
        async with database.transaction() as tx:
            backlog = await vectors.backlog(tx, await vectors.encoder_id(tx, settings.encoder))
        if backlog:
            async with open_recommender(settings, database) as recommender:
                await embed_with_progress(recommender)
    if failures:
        raise WinnowError(f"{failures} of {len(paths)} paths could not be imported.")


async def store_path(settings: Settings, database: Database, path: Path, shift_to_now: bool) -> str:
    now = system_clock()
    content = read_path(path, now, settings.max_feed_mb * 2**20)
    async with database.transaction() as tx:
        if isinstance(content, Dataset):
            done = await import_dataset(tx, content, now, shift_to_now=shift_to_now)
            return f"{done.posts} posts, {done.new_posts} new; {done.new_events} new events"
        if isinstance(content, Feed):
            done = await import_feed(tx, content, now, shift_to_now=shift_to_now)
            return f"{done.posts} posts, {done.new_posts} new"
        queued = await queue_feeds(tx, Subscriber(None, is_admin=True), content, now)
    refusals = (f"\n  skipped {outline.title or '?'}: {error}" for outline, error in queued.refused)
    return f"{len(content)} feeds, {queued.new} new; the bot will poll them{''.join(refusals)}"


async def embed_with_progress(recommender: Recommender) -> None:
    health = await recommender.health()
    with progress_bar("Embedding", health.backlog + health.reembedding) as advance:
        await embed_backlog(recommender, advance)


async def export(settings: Settings, folder: Path) -> None:
    async with open_database(settings) as database, database.snapshot() as tx:
        done = await export_dataset(tx, folder)
    print(f"{folder}: {done.posts} posts, {done.events} events, {done.readers} readers")
    print("Posts of private sources and of channels are never exported.")
