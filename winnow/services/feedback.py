from typing import NamedTuple

from winnow.db.accounts import drafts, examples
from winnow.db.database import Transaction
from winnow.db.interactions import cards, events
from winnow.db.interactions.cards import Card
from winnow.domain.events import DISLIKES, SOURCE_MARKS, UNDOING, Action, Event
from winnow.domain.links import covering_domains, domain_of
from winnow.ingest.parse.channel import channel_entry
from winnow.services.base import Service

TOGGLES = UNDOING | {Action.MUTE_DOMAIN: Action.UNMUTE_DOMAIN}


class AnswerResult(NamedTuple):
    """What an answer to a card has changed."""

    standing: Action | None
    """The answer that counts now."""
    is_new: bool
    brings_card: bool
    """Only a card's first answer does, and does again if its update is replayed."""
    was_displaced: bool
    """The message that was tapped holds another card by now."""


class CardMarks(NamedTuple):
    """What the reader has done with a card's post, source and domain, apart from rating it."""

    standing: set[Action]
    """Those of `TOGGLES` that are on."""
    domains: list[str]
    """The muted domains that cover the card's link, widest first, or else the link's own."""


class FeedbackService(Service):
    """What a reader says about posts: answers to cards, marks, and forwarded examples."""

    async def card(
        self, reader_id: int, card_id: int, message_id: int | None = None
    ) -> Card | None:
        """None if it is not this reader's, or if the message given holds another card by now."""
        async with self.database.transaction() as tx:
            card = await cards.find(tx, reader_id, card_id)
            is_gone = card is None or await cards.was_displaced(tx, reader_id, card, message_id)
        return None if is_gone else card

    async def card_in_message(
        self, reader_id: int, message_id: int
    ) -> tuple[Card | None, Action | None]:
        """With the answer that stands for it."""
        async with self.database.transaction() as tx:
            card = await cards.in_message(tx, reader_id, message_id)
            return card, await events.last_answer(tx, reader_id, card.post_id) if card else None

    async def card_before(self, reader_id: int, card: Card) -> Card | None:
        async with self.database.transaction() as tx:
            return await cards.before(tx, reader_id, card.id)

    async def last_answer(self, reader_id: int, card: Card) -> Action | None:
        async with self.database.transaction() as tx:
            return await events.last_answer(tx, reader_id, card.post_id)

    async def answer(
        self, reader_id: int, card: Card, action: Action, inbox_id: int, message_id: int | None
    ) -> AnswerResult:
        async with self.database.transaction() as tx:
            was_displaced = await cards.was_displaced(tx, reader_id, card, message_id)
            standing, is_new = await self._record(tx, reader_id, card, action)
            is_first = action is not Action.UNRATE and await cards.is_first_answer(
                tx, card, inbox_id
            )
        return AnswerResult(standing, is_new, is_first, was_displaced)

    async def answer_in_digest(
        self, reader_id: int, card: Card, action: Action
    ) -> dict[int, Action | None]:
        """Returns the answer that stands for each of the digest's cards, by id and in order."""
        async with self.database.transaction() as tx:
            await self._record(tx, reader_id, card, action)
            posts = await cards.of_digest(tx, reader_id, card.digest_id or 0)
            return {one.id: await events.last_answer(tx, reader_id, one.post_id) for one in posts}

    async def suggest_interest(self, reader_id: int, liked: Card) -> str | None:
        return await self.recommender.suggest_interest(reader_id, liked.post_id)

    async def marks(self, reader_id: int, card: Card) -> CardMarks:
        async with self.database.transaction() as tx:
            return await _marks(tx, reader_id, card)

    async def mark(self, reader_id: int, card: Card, action: Action) -> CardMarks:
        """Turns one of `TOGGLES` on or off, unless it is so already."""
        async with self.database.transaction() as tx:
            marks, now = await _marks(tx, reader_id, card), self.clock()
            if action not in {undo if do in marks.standing else do for do, undo in TOGGLES.items()}:
                return marks
            if action in (Action.MUTE_DOMAIN, Action.UNMUTE_DOMAIN):
                asked = [Event(reader_id, now, action, text=domain) for domain in marks.domains]
            else:
                source_id = card.source_id if action in SOURCE_MARKS else None
                asked = [Event(reader_id, now, action, card.post_id, source_id)]
            await events.append(tx, asked)
            return await _marks(tx, reader_id, card)

    async def add_example(self, reader_id: int, text: str) -> int | None:
        """Stores the text as a liked post, and returns its id. None if it makes no post."""
        if (entry := channel_entry(text, [text], None, self.clock())) is None:
            return None
        async with self.database.transaction() as tx:
            return await examples.add(tx, reader_id, entry, self.clock())

    async def drop_example(self, reader_id: int, post_id: int | None, draft_id: int) -> None:
        """Deletes the forwarded text, and the post if one was made of it."""
        async with self.database.transaction() as tx:
            if post_id:
                await examples.remove(tx, reader_id, post_id, self.clock())
            await drafts.drop(tx, reader_id, draft_id)

    async def _record(
        self, tx: Transaction, reader_id: int, card: Card, action: Action
    ) -> tuple[Action | None, bool]:
        """Returns the answer that stands afterwards, and whether it is a new one."""
        standing = await events.last_answer(tx, reader_id, card.post_id)
        if not _changes(standing, action):
            return standing, False
        event = Event(reader_id, self.clock(), action, card.post_id, context=card.context)
        await events.append(tx, [event])
        return action, True


def _changes(standing: Action | None, action: Action) -> bool:
    if action is Action.SKIP:
        return standing is None  # Moving on never erases a rating.
    if action is Action.UNRATE:
        return standing in (Action.LIKE, *DISLIKES)
    return action is not standing


async def _marks(tx: Transaction, reader_id: int, card: Card) -> CardMarks:
    preferences = await events.preferences(tx, reader_id)
    domain = domain_of(card.url or "")
    covering = covering_domains(preferences.muted_domains, domain)
    is_on = {
        Action.SAVE: await events.stands(tx, reader_id, card.post_id, Action.SAVE),
        Action.REPORT: await events.stands(tx, reader_id, card.post_id, Action.REPORT),
        Action.FOLLOW: card.source_id in preferences.followed,
        Action.MUTE: card.source_id in preferences.muted_sources,
        Action.MUTE_DOMAIN: bool(covering),
    }
    own = [domain] if domain else []
    return CardMarks({action for action in is_on if is_on[action]}, covering or own)
