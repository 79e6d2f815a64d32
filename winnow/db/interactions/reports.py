"""Posts of the catalogue that readers have reported. Only an admin can remove one."""

from dataclasses import dataclass

import sqlalchemy as sa

from winnow.db.content.headlines import Headline, select_headlines
from winnow.db.database import Transaction
from winnow.db.interactions.events import IS_COUNTED, unsuperseded
from winnow.db.tables import events, posts, sources, vectors
from winnow.domain.events import Action
from winnow.domain.posts import Review
from winnow.domain.sources import Visibility

_IS_SHARED = sources.c.audience == Visibility.EVERYONE
_IS_WITHDRAWN = (posts.c.title == "") & (posts.c.text == "")


@dataclass(frozen=True, slots=True)
class ReportedPost:
    post: Headline
    reports: int
    review: Review | None


async def listing(tx: Transaction, just_reviewed: int | None = None) -> list[ReportedPost]:
    """Those that wait come first, by their number of reports; then the reviewed ones. The post
    `just_reviewed` keeps its place. Reports by the banned do not count."""
    is_done = posts.c.review.is_not(None) & posts.c.id.is_distinct_from(just_reviewed)
    counts = (
        sa.select(events.c.post_id, sa.func.count().label("reports"))
        .where(unsuperseded(Action.REPORT, Action.UNREPORT, "post_id"))
        .where(IS_COUNTED)
        .group_by(events.c.post_id)
        .subquery()
    )
    listed = sa.union(
        sa.select(counts.c.post_id), sa.select(posts.c.id).filter_by(review=Review.REMOVED)
    )
    reports = sa.func.coalesce(counts.c.reports, 0)
    query = (
        select_headlines(sources.c.title)
        .add_columns(reports, posts.c.review)
        .outerjoin(counts, counts.c.post_id == posts.c.id)
        .where(_IS_SHARED, posts.c.id.in_(listed), ~_IS_WITHDRAWN)
        .order_by(is_done, reports.desc(), posts.c.id.desc())
    )
    return [ReportedPost(Headline(*row[:-2]), *row[-2:]) for row in await tx.execute(query)]


async def review(tx: Transaction, post_id: int, decision: Review | None) -> None:
    shared = sa.select(sources.c.id).where(_IS_SHARED)
    await tx.execute(
        posts.update()
        .filter_by(id=post_id)
        .where(posts.c.source_id.in_(shared))
        .values(review=decision)
    )
    # The live window follows the vectors.
    await tx.execute(
        vectors.update().filter_by(post_id=post_id).values(txid=sa.func.pg_current_xact_id())
    )
