import logging
from datetime import datetime, timedelta

from winnow.db.content import pruning
from winnow.db.database import Database

log = logging.getLogger(__name__)

POSTS_PER_TRANSACTION = 2000


async def prune(database: Database, now: datetime, keep_for: timedelta, live_posts: int) -> None:
    cutoff = now - keep_for
    total = 0
    while True:
        async with database.transaction() as tx:
            deleted = await pruning.prune_posts(tx, cutoff, live_posts, POSTS_PER_TRANSACTION)
        if not deleted:
            break
        total += deleted
    async with database.transaction() as tx:
        await pruning.prune_bookkeeping(tx, now, cutoff)
    if total:
        log.info("Pruned %d old posts", total)
