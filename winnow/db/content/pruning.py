from datetime import datetime, timedelta

import sqlalchemy as sa

from winnow.db.database import Transaction
from winnow.db.tables import album_captions, drafts, events, inbox, invites, posts
from winnow.domain.events import Action

# Telegram keeps an unconfirmed update for a day.
INBOX_MEMORY = timedelta(days=2)
DRAFT_LIFETIME = timedelta(days=30)


async def prune_posts(
    tx: Transaction, stored_before: datetime, keep_newest: int, limit: int
) -> int:
    """Deletes up to `limit` old posts that were at most shown. Imported and live posts stay.

    A post's events go with it, so one from which a source was followed or muted has to stay too.
    """
    oldest_live = (
        sa.select(posts.c.published_at)
        .order_by(posts.c.published_at.desc())
        .offset(keep_newest - 1)
        .limit(1)
        .scalar_subquery()
    )
    is_deed = events.c.action.not_in([Action.SHOWN, Action.UNDELIVERED])
    answered = sa.exists().where(events.c.post_id == posts.c.id, is_deed)
    expired = sa.select(posts.c.id).where(
        posts.c.stored_at < stored_before,
        posts.c.published_at < oldest_live,
        posts.c.dataset_id.is_(None),
        ~answered,
    )
    return (await tx.execute(posts.delete().where(posts.c.id.in_(expired.limit(limit))))).rowcount


async def prune_bookkeeping(tx: Transaction, now: datetime, stored_before: datetime) -> None:
    await tx.execute(
        inbox.delete().where(inbox.c.payload.is_(None), inbox.c.received_at < now - INBOX_MEMORY)
    )
    await tx.execute(drafts.delete().where(drafts.c.created_at < now - DRAFT_LIFETIME))
    await tx.execute(invites.delete().where(invites.c.expires_at < now))
    await tx.execute(album_captions.delete().where(album_captions.c.stored_at < stored_before))
