"""Posts as a list names them. Only those that the reader may see are ever returned."""

from collections.abc import Iterable
from dataclasses import dataclass

import sqlalchemy as sa

from winnow.db.columns import among
from winnow.db.content.sources import is_readable_by, is_saved_by, title_for
from winnow.db.database import Query, Transaction, plan_afresh
from winnow.db.interactions.events import unsuperseded
from winnow.db.tables import events, posts, sources
from winnow.domain.events import Action
from winnow.domain.posts import MAX_TITLE_CHARS


@dataclass(frozen=True, slots=True)
class Headline:
    """What a list shows of a post."""

    post_id: int
    title: str
    """The opening words, if the post has no title."""
    url: str | None
    source_id: int
    source_title: str


def select_headlines(source_title: sa.ColumnElement[str]) -> Query:
    opening = sa.func.left(posts.c.text, MAX_TITLE_CHARS)
    title = sa.func.coalesce(sa.func.nullif(posts.c.title, ""), opening)
    columns = posts.c.id, title, *posts.c["url", "source_id"], source_title
    return sa.select(*columns).join_from(posts, sources)


async def of_posts(
    tx: Transaction, reader_id: int, post_ids: Iterable[int | None]
) -> dict[int | None, Headline]:
    query = select_headlines(title_for(reader_id))
    query = query.where(among(posts.c.id, post_ids), is_readable_by(reader_id))
    return {row.id: Headline(*row) for row in await tx.execute(query)}


async def saved(tx: Transaction, reader_id: int) -> list[Headline]:
    """The last to be saved comes first."""
    await plan_afresh(tx)
    query = (
        select_headlines(title_for(reader_id))
        .join(events, events.c.post_id == posts.c.id)
        .where(events.c.reader_id == reader_id, is_saved_by(reader_id))
        .where(unsuperseded(Action.SAVE, Action.UNSAVE, "post_id"))
        .order_by(events.c.id.desc())
    )
    return [Headline(*row) for row in await tx.execute(query)]
