from jobs.embed import embed_backlog
from tests.recommender.serving.test_local_recommender import publish
from tests.support.factories.logs import START, started
from tests.support.factories.world import BOB, unrelated_texts
from winnow.db.content import posts, sources
from winnow.domain.posts import Entry
from winnow.domain.sources import SourceKind, Visibility


async def test_a_private_flood_leaves_shared_posts_in_the_live_window(database):
    await publish(database, unrelated_texts(10))
    flood = [Entry("", text, None, START, (text,)) for text in unrelated_texts(60, "spam")]
    async with database.transaction() as tx:
        source = await sources.create(tx, SourceKind.FEED, "Flood", Visibility.SUBSCRIBERS)
        await posts.store(tx, source.id, flood, START)
    async with started(database, live_posts=20) as recommender:
        await embed_backlog(recommender)
        await recommender.reload()
        assert len(await recommender.page(BOB, 10, None)) == 10
