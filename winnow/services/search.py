from collections.abc import Sequence

from winnow.db.content import headlines
from winnow.db.content.headlines import Headline
from winnow.domain.explanations import Explanation
from winnow.services.base import Service

MOST_LISTED = 50

ExplainedPost = tuple[Explanation, Headline]


class SearchService(Service):
    """Finds posts, and why some are hidden. It never returns one that the reader may not see."""

    async def search(self, reader_id: int, query: str) -> list[Headline]:
        found = (await self.recommender.search(reader_id, query))[:MOST_LISTED]
        posts = await self.headlines(reader_id, found)
        return [posts[post_id] for post_id in found if post_id in posts]

    async def saved(self, reader_id: int) -> list[Headline]:
        async with self.database.transaction() as tx:
            return await headlines.saved(tx, reader_id)

    async def explain(self, reader_id: int, link: str) -> ExplainedPost | None:
        explanation = await self.recommender.explain(reader_id, link)
        return next(iter(await self._with_posts(reader_id, [explanation])), None)

    async def hidden(self, reader_id: int) -> list[ExplainedPost]:
        return await self._with_posts(
            reader_id, await self.recommender.hidden(reader_id, MOST_LISTED)
        )

    async def headlines(
        self, reader_id: int, post_ids: Sequence[int | None]
    ) -> dict[int | None, Headline]:
        async with self.database.transaction() as tx:
            return await headlines.of_posts(tx, reader_id, post_ids)

    async def _with_posts(self, reader_id: int, found: list[Explanation]) -> list[ExplainedPost]:
        posts = await self.headlines(reader_id, [one.post_id for one in found])
        return [(one, posts[one.post_id]) for one in found if one.post_id in posts]
