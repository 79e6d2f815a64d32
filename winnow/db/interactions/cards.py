"""Each post that was sent to a reader, with the reason and the Telegram message that holds it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from winnow.db.columns import among
from winnow.db.content.sources import is_readable_by, is_saved_by, title_for
from winnow.db.database import Query, Transaction
from winnow.db.interactions import events
from winnow.db.tables import cards, posts, sources
from winnow.domain.cards import Reason, Recommendation
from winnow.domain.events import Action, Event, Surface
from winnow.domain.experiments import Arm


@dataclass(frozen=True, slots=True)
class Card:
    """A post as it was sent to one reader, with the reasons for choosing it."""

    id: int
    post_id: int
    motive: Reason
    interest: str | None
    model: str
    other_motives: list[str]
    similar_post_id: int | None
    also_in: int
    message_id: int | None
    answered_by: int | None
    context: Surface
    digest_id: int | None
    title: str
    text: str
    url: str | None
    published_at: datetime
    source_id: int
    source_title: str


@dataclass(frozen=True, slots=True)
class ImpressionContext:
    """How a card came to be shown."""

    context: Surface = Surface.FEED
    caused_by: int | None = None
    digest_id: int | None = None
    experiment_id: int | None = None
    arm: Arm | None = None


_CARDS: Query = sa.select(
    *cards.c["id", "post_id", "motive", "interest", "model", "other_motives"],
    *cards.c["similar_post_id", "also_in", "message_id", "answered_by", "context", "digest_id"],
    *posts.c["title", "text", "url", "published_at", "source_id"],
    title_for(cards.c.reader_id),
).select_from(cards.join(posts, posts.c.id == cards.c.post_id).join(sources))


# Every tap runs these, and building a statement takes longer than running it.
_READER, _KEY = (
    sa.bindparam("reader", type_=sa.BigInteger),
    sa.bindparam("key", type_=sa.BigInteger),
)
_LATEST = _CARDS.where(cards.c.reader_id == _READER).order_by(cards.c.id.desc()).limit(1)
_LATEST_READABLE = _LATEST.where(is_readable_by(_READER))
_BY_ID = _LATEST.where(cards.c.id == _KEY)
_BY_MESSAGE = _LATEST.where(cards.c.message_id == _KEY)
_BY_CAUSE = _LATEST.where(cards.c.caused_by == _KEY)
_REFUSED = _LATEST_READABLE.where(cards.c.was_refused, cards.c.answered_by.is_(None))
_HOLD_POSTS = (
    sa.select(posts.c.id)
    .join(sources)
    .where(posts.c.id.in_([_KEY, sa.bindparam("other")]), is_readable_by(_READER))
    .with_for_update(read=True, key_share=True, of=posts)
)
_ADD = insert(cards).on_conflict_do_nothing().returning(cards.c.id)
_IS_THIS, _MESSAGE = cards.c.id == _KEY, sa.bindparam("message", type_=sa.BigInteger)
_SET_MESSAGE = (
    cards.update()
    .where(cards.c.reader_id == _READER, _IS_THIS | (cards.c.message_id == _MESSAGE))
    .values(message_id=sa.case((_IS_THIS, _MESSAGE)), was_refused=False)
)
_SET_ANSWERED = cards.update().where(_IS_THIS)


async def _first(tx: Transaction, query: Query, reader_id: int, key: int = 0) -> Card | None:
    row = (await tx.execute(query, {"reader": reader_id, "key": key})).first()
    return Card(*row) if row else None


async def find(tx: Transaction, reader_id: int, card_id: int) -> Card | None:
    return await _first(tx, _BY_ID, reader_id, card_id)


async def in_message(tx: Transaction, reader_id: int, message_id: int) -> Card | None:
    return await _first(tx, _BY_MESSAGE, reader_id, message_id)


async def was_displaced(
    tx: Transaction, reader_id: int, card: Card, message_id: int | None
) -> bool:
    """Whether the message holds another card by now, as the second of two quick taps may find."""
    if message_id is None or message_id == card.message_id:
        return False
    return await in_message(tx, reader_id, message_id) is not None


async def caused_by(tx: Transaction, reader_id: int, inbox_id: int) -> Card | None:
    return await _first(tx, _BY_CAUSE, reader_id, inbox_id)


async def of_post(tx: Transaction, reader_id: int, post_id: int) -> Card | None:
    is_theirs = is_readable_by(_READER) | is_saved_by(_READER)
    return await _first(tx, _LATEST.where(cards.c.post_id == post_id, is_theirs), reader_id)


async def before(tx: Transaction, reader_id: int, card_id: int) -> Card | None:
    is_earlier = (cards.c.id < card_id) & cards.c.digest_id.is_(None)
    return await _first(tx, _LATEST_READABLE.where(is_earlier), reader_id)


async def of_digest(tx: Transaction, reader_id: int, digest_id: int) -> list[Card]:
    query = _CARDS.where(cards.c.reader_id == reader_id, cards.c.digest_id == digest_id)
    rows = await tx.execute(query.where(is_readable_by(reader_id)).order_by(cards.c.id))
    return [Card(*row) for row in rows]


async def log(
    tx: Transaction,
    reader_id: int,
    pick: Recommendation,
    impression: ImpressionContext,
    now: datetime,
) -> Card | None:
    """Records the card as shown. None if the post is gone, if this reader may not see it, or if
    they have had it."""
    named = {"reader": reader_id, "key": pick.post_id, "other": pick.similar_post_id}
    held = set(await tx.scalars(_HOLD_POSTS, named))
    if pick.post_id not in held:
        return None
    if pick.similar_post_id not in held:
        pick = replace(pick, similar_post_id=None)
    card_id = await tx.scalar(_ADD, {"reader_id": reader_id, **asdict(pick), **asdict(impression)})
    if card_id is None:
        return None
    shown = Event(reader_id, now, Action.SHOWN, pick.post_id, None, pick.interest)
    await events.append(tx, [replace(shown, context=impression.context)])
    return await find(tx, reader_id, card_id)


async def set_message(tx: Transaction, reader_id: int, card_id: int, message_id: int) -> None:
    """A card that the message held before is no longer in it."""
    await tx.execute(_SET_MESSAGE, {"reader": reader_id, "key": card_id, "message": message_id})


async def set_refused(tx: Transaction, card_id: int) -> None:
    """The card probably did not arrive. It is sent again, unless the reader answers it first."""
    await tx.execute(cards.update().where(cards.c.id == card_id).values(was_refused=True))


async def set_refused_if_lost(tx: Transaction, reader_id: int) -> None:
    """One card that Telegram did not confirm has probably arrived. Two in a row have not."""
    is_unconfirmed = cards.c.message_id.is_(None) & cards.c.answered_by.is_(None)
    latest = sa.select(cards.c.id, is_unconfirmed).filter_by(reader_id=reader_id, digest_id=None)
    rows = await tx.execute(latest.order_by(cards.c.id.desc()).limit(2))
    if len(lost := [card_id for card_id, unconfirmed in rows if unconfirmed]) == 2:
        await tx.execute(cards.update().where(among(cards.c.id, lost)).values(was_refused=True))


async def take_refused(
    tx: Transaction, reader_id: int, inbox_id: int, post_id: int | None = None
) -> Card | None:
    """Hands a refused card, of this post or of any, to the update `inbox_id` to send again."""
    wanted = _REFUSED if post_id is None else _REFUSED.where(cards.c.post_id == post_id)
    if card := await _first(tx, wanted, reader_id):
        taken = cards.update().where(cards.c.id == card.id)
        await tx.execute(taken.values(was_refused=False, caused_by=inbox_id))
    return card


async def take_back(tx: Transaction, reader_id: int, unsent: Sequence[Card], now: datetime) -> None:
    """The posts of cards that will never be sent may be chosen again."""
    await tx.execute(cards.delete().where(among(cards.c.id, (card.id for card in unsent))))
    undelivered = [Event(reader_id, now, Action.UNDELIVERED, card.post_id) for card in unsent]
    await events.append(tx, undelivered)


async def is_first_answer(tx: Transaction, card: Card, inbox_id: int) -> bool:
    """True for the update that first answers the card, and again if that update is replayed."""
    if card.answered_by is not None:
        return card.answered_by == inbox_id
    await tx.execute(_SET_ANSWERED, {"key": card.id, "answered_by": inbox_id})
    return True
