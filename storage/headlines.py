"""Posts as a list names them. Only those that the reader may see are ever returned."""

from collections.abc import Iterable
from dataclasses import dataclass

import sqlalchemy as sa

from domain.events import Action
from domain.posts import MAX_TITLE_CHARS
from storage.columns import among
from storage.database import Query, Transaction, plan_afresh
from storage.events import unsuperseded
from storage.sources import is_readable_by
from storage.tables import events, posts, sources


@dataclass(frozen=True, slots=True)
class Headline:
    post_id: int
    title: str
    """The opening words, if the post has no title."""
    url: str | None
    source_id: int
    source_title: str


HEADLINES: Query = sa.select(
    posts.c.id,
    sa.func.coalesce(
        sa.func.nullif(posts.c.title, ""), sa.func.left(posts.c.text, MAX_TITLE_CHARS)
    ),
    *posts.c["url", "source_id"],
    sources.c.title,
).join_from(posts, sources)


async def of_posts(
    tx: Transaction, reader_id: int, post_ids: Iterable[int | None]
) -> dict[int | None, Headline]:
    query = HEADLINES.where(among(posts.c.id, post_ids), is_readable_by(reader_id))
    return {row.id: Headline(*row) for row in await tx.execute(query)}


async def saved(tx: Transaction, reader_id: int) -> list[Headline]:
    """The last to be saved comes first."""
    await plan_afresh(tx)
    query = (
        HEADLINES.join(events, events.c.post_id == posts.c.id)
        .where(events.c.reader_id == reader_id, is_readable_by(reader_id))
        .where(unsuperseded(Action.SAVE, Action.UNSAVE, "post_id"))
        .order_by(events.c.id.desc())
    )
    return [Headline(*row) for row in await tx.execute(query)]
