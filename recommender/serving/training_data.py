from recommender.state.catalogue import LIVE_POSTS
from recommender.state.interaction_log import InteractionLog
from winnow.db.content import sources, vectors
from winnow.db.database import Database
from winnow.db.interactions import events
from winnow.domain.events import without_undelivered


async def read_interactions(
    database: Database, encoder_name: str, window: int = LIVE_POSTS
) -> InteractionLog:
    """The whole log, less the events about posts that this encoder has not embedded."""
    async with database.transaction() as tx:
        encoder_id = await vectors.encoder_id(tx, encoder_name)
    async with database.snapshot() as tx:
        posts = await vectors.oldest_first(tx, encoder_id)
        known = {None, *(post.id for post in posts.posts)}
        log = [event for event in await events.chronological(tx) if event.post_id in known]
        return InteractionLog(await sources.everything(tx), posts, without_undelivered(log), window)
