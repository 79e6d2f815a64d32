"""Each post that was sent to a reader, with the reason and the Telegram message that holds it."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from domain.cards import Motive, Pick
from domain.events import Action, Context, Event
from domain.experiments import Arm
from storage import events
from storage.columns import among
from storage.database import Query, Transaction
from storage.sources import is_readable_by
from storage.tables import cards, posts, sources


@dataclass(frozen=True, slots=True)
class Card:
    id: int
    post_id: int
    motive: Motive
    interest: str | None
    model: str
    other_motives: list[str]
    similar_post_id: int | None
    also_in: int
    message_id: int | None
    answered_by: int | None
    context: Context
    digest_id: int | None
    title: str
    text: str
    url: str | None
    published_at: datetime
    source_id: int
    source_title: str


@dataclass(frozen=True, slots=True)
class Occasion:
    """How a card came to be shown."""

    context: Context = Context.FEED
    caused_by: int | None = None
    digest_id: int | None = None
    experiment_id: int | None = None
    arm: Arm | None = None


_CARDS: Query = sa.select(
    *cards.c["id", "post_id", "motive", "interest", "model", "other_motives"],
    *cards.c["similar_post_id", "also_in", "message_id", "answered_by", "context", "digest_id"],
    *posts.c["title", "text", "url", "published_at", "source_id"],
    sources.c.title,
).select_from(cards.join(posts, posts.c.id == cards.c.post_id).join(sources))


async def _latest(
    tx: Transaction, reader_id: int, condition: sa.ColumnElement[bool]
) -> Card | None:
    query = _CARDS.where(cards.c.reader_id == reader_id, condition).order_by(cards.c.id.desc())
    row = (await tx.execute(query)).first()
    return Card(*row) if row else None


async def find(tx: Transaction, reader_id: int, card_id: int) -> Card | None:
    return await _latest(tx, reader_id, cards.c.id == card_id)


async def in_message(tx: Transaction, reader_id: int, message_id: int) -> Card | None:
    return await _latest(tx, reader_id, cards.c.message_id == message_id)


async def was_displaced(
    tx: Transaction, reader_id: int, card: Card, message_id: int | None
) -> bool:
    """Whether the message holds another card by now, as the second of two quick taps may find."""
    if message_id in (None, card.message_id):
        return False
    return await _latest(tx, reader_id, cards.c.message_id == message_id) is not None


async def caused_by(tx: Transaction, reader_id: int, cause: int) -> Card | None:
    return await _latest(tx, reader_id, cards.c.caused_by == cause)


async def of_post(tx: Transaction, reader_id: int, post_id: int) -> Card | None:
    return await _latest(tx, reader_id, (cards.c.post_id == post_id) & is_readable_by(reader_id))


async def before(tx: Transaction, reader_id: int, card_id: int) -> Card | None:
    is_earlier = (cards.c.id < card_id) & cards.c.digest_id.is_(None)
    return await _latest(tx, reader_id, is_earlier & is_readable_by(reader_id))


async def of_digest(tx: Transaction, reader_id: int, digest_id: int) -> list[Card]:
    query = _CARDS.where(cards.c.reader_id == reader_id, cards.c.digest_id == digest_id)
    rows = await tx.execute(query.where(is_readable_by(reader_id)).order_by(cards.c.id))
    return [Card(*row) for row in rows]


async def log(
    tx: Transaction, reader_id: int, pick: Pick, occasion: Occasion, now: datetime
) -> Card | None:
    """Records the card as shown. None if the post is gone, if this reader may not see it, or if
    they have had it."""
    visible = sa.select(posts.c.id).join(sources).where(is_readable_by(reader_id))
    named = visible.where(among(posts.c.id, [pick.post_id, pick.similar_post_id]))
    held = set(await tx.scalars(named.with_for_update(read=True, key_share=True, of=posts)))
    if pick.post_id not in held:
        return None
    if pick.similar_post_id not in held:
        pick = replace(pick, similar_post_id=None)
    statement = insert(cards).values(reader_id=reader_id, **asdict(pick), **asdict(occasion))
    card_id = await tx.scalar(statement.on_conflict_do_nothing().returning(cards.c.id))
    if card_id is None:
        return None
    shown = Event(reader_id, now, Action.SHOWN, pick.post_id, None, pick.interest)
    await events.append(tx, [replace(shown, context=occasion.context)])
    return await find(tx, reader_id, card_id)


async def set_message(tx: Transaction, reader_id: int, card_id: int, message_id: int) -> None:
    """A card that the message held before is no longer in it."""
    is_this = cards.c.id == card_id
    concerned = cards.update().filter_by(reader_id=reader_id)
    await tx.execute(
        concerned.where(is_this | (cards.c.message_id == message_id)).values(
            message_id=sa.case((is_this, sa.literal(message_id, sa.BigInteger))), was_refused=False
        )
    )


async def set_refused(tx: Transaction, card_id: int) -> None:
    """Telegram said that it did not deliver the card, so sending it again repeats nothing."""
    await tx.execute(cards.update().where(cards.c.id == card_id).values(was_refused=True))


async def take_refused(
    tx: Transaction, reader_id: int, cause: int, post_id: int | None = None
) -> Card | None:
    """Hands a refused card, of this post or of any, to the update `cause` to send again."""
    is_wanted = sa.true() if post_id is None else cards.c.post_id == post_id
    card = await _latest(tx, reader_id, cards.c.was_refused & is_wanted & is_readable_by(reader_id))
    if card:
        taken = cards.update().where(cards.c.id == card.id)
        await tx.execute(taken.values(was_refused=False, caused_by=cause))
    return card


async def is_first_answer(tx: Transaction, card: Card, cause: int) -> bool:
    """True for the update that first answers the card, and again if that update is replayed."""
    if card.answered_by is not None:
        return card.answered_by == cause
    await tx.execute(cards.update().where(cards.c.id == card.id).values(answered_by=cause))
    return True
