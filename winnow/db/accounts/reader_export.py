"""Everything that is stored about one reader, as JSON."""

from typing import Any

import sqlalchemy as sa

from winnow.db.accounts.readers import IS_BANNED
from winnow.db.database import Transaction
from winnow.db.interactions.events import subscriptions
from winnow.db.tables import (
    cards,
    channels,
    digests,
    drafts,
    events,
    feeds,
    outbox,
    phrase_vectors,
    posts,
    readers,
    sources,
)
from winnow.domain.sources import SourceKind


def _listed(query: sa.Select[Any]) -> sa.ScalarSelect[Any]:
    rows = query.subquery()
    lines = sa.func.json_strip_nulls(sa.func.json_agg(rows.table_valued()))
    return sa.select(sa.func.coalesce(lines, sa.literal_column("'[]'"))).scalar_subquery()


def _without(table: sa.Table, *names: str) -> list[sa.Column[Any]]:
    return [column for column in table.c if column.name not in names]


async def read(tx: Transaction, reader_id: int) -> bytes:
    """Postgres writes it, which is several times faster than reading the rows would be."""
    added = sources.c.id.in_(sa.select(subscriptions().c.source_id).filter_by(reader_id=reader_id))
    own_events = events.c.reader_id == reader_id
    # As an array, or the planner scans every post.
    own_posts = sa.select(events.c.post_id).where(own_events).distinct()
    met = posts.c.id == sa.any_(sa.func.array(own_posts.scalar_subquery()))
    named = sa.union(
        sa.select(events.c.source_id).where(own_events), sa.select(posts.c.source_id).where(met)
    )
    parts = {
        "reader": sa.select(
            *_without(readers, "dataset_id", "alias"), IS_BANNED.label("is_banned")
        ).where(readers.c.id == reader_id),
        "events": sa.select(*_without(events, "id", "reader_id", "txid"))
        .where(own_events)
        .order_by(events.c.id),
        "cards": sa.select(*_without(cards, "reader_id", "caused_by", "answered_by"))
        .filter_by(reader_id=reader_id)
        .order_by(cards.c.id),
        "posts": sa.select(*posts.c["id", "source_id", "title", "url"]).where(met),
        "sources": sa.select(*sources.c["id", "kind", "title"]).where(sources.c.id.in_(named)),
        "digests": sa.select(*digests.c["id", "made_at"]).filter_by(reader_id=reader_id),
        "channels": sa.select(sources.c.title, *channels.c["chat_id", "agreed_at"])
        .join_from(sources, channels)
        .join(readers, readers.c.telegram_id == channels.c.owner_telegram_id)
        .where(readers.c.id == reader_id),
        "added_sources": sa.select(sources.c.id, sources.c.title, feeds.c.address)
        .join(feeds)
        .where(added),
        "examples": sa.select(*posts.c["id", "title", "text", "stored_at"])
        .join(sources)
        .where(added, sources.c.kind == SourceKind.EXAMPLES),
        "drafts": sa.select(*drafts.c["text", "created_at"]).filter_by(reader_id=reader_id),
        "phrase_vectors": sa.select(phrase_vectors.c.phrase).filter_by(reader_id=reader_id),
        "waiting_notices": sa.select(*outbox.c["kind", "facts"]).filter_by(reader_id=reader_id),
    }
    whole = sa.select(*(_listed(query).label(name) for name, query in parts.items())).subquery()
    text = sa.cast(sa.func.to_json(whole.table_valued()), sa.Text)
    return str((await tx.execute(sa.select(text))).scalar_one()).encode()
