"""Choosing, logging and sending a reader's next card."""

import logging
from collections import deque
from dataclasses import dataclass, field
from time import perf_counter

from aiogram.exceptions import (
    TelegramBadRequest,
    TelegramForbiddenError,
    TelegramNetworkError,
    TelegramRetryAfter,
)

from bot.context import ReaderContext
from bot.ui.cards import card_screen
from recommender.interface import Recommender
from winnow.db.accounts.readers import Reader
from winnow.db.content import sources
from winnow.db.database import Database, Transaction
from winnow.db.interactions import cards, events, experiments
from winnow.db.interactions.cards import Card, ImpressionContext
from winnow.domain.cards import Reason, Recommendation
from winnow.domain.clock import Clock
from winnow.domain.errors import RankingUnavailable
from winnow.domain.events import Surface
from winnow.domain.experiments import Arm, Variant

log = logging.getLogger(__name__)

ATTEMPTS = 5
TIMES_KEPT = 500


@dataclass(frozen=True)
class Delivery:
    """Gets a card from the recommender, logs it as shown, and sends it."""

    database: Database
    recommender: Recommender
    clock: Clock
    seconds_taken: deque[float] = field(default_factory=lambda: deque(maxlen=TIMES_KEPT))
    """By the latest cards, from asking for one to having it ready for Telegram."""

    async def send_next(self, ctx: ReaderContext, in_place_of: int | None = None) -> bool:
        """Sends one card for the update, however often that update is replayed. Returns whether
        there is one."""
        started, reader, inbox_id = perf_counter(), ctx.reader, ctx.inbox_id
        async with self.database.transaction() as tx:
            earlier = await cards.caused_by(tx, reader.id, inbox_id)
            if earlier and earlier.message_id:
                return True
            refused = await cards.take_refused(tx, reader.id, inbox_id)
            if refused and await events.narrowed_since_showing(tx, reader.id, refused.post_id):
                # The filters that it passed are no longer the reader's.
                await cards.take_back(tx, reader.id, [refused], self.clock())
                refused = None
            variant, impression = await _assignment(tx, reader, inbox_id)
        if refused and await self._send(ctx, refused, in_place_of):
            return True

        for _ in range(ATTEMPTS):
            pick = await self.recommender.next(reader.id, variant)
            if pick is None:
                # Asked before the last try, or posts embedded in between would be denied.
                why_empty = await self._why_empty(reader)
                if (pick := await self.recommender.next(reader.id, variant)) is None:
                    await ctx.send(ctx.t(why_empty))
                    return False
            async with self.database.transaction() as tx:
                card = await cards.log(tx, reader.id, pick, impression, self.clock())
            self.seconds_taken.append(perf_counter() - started)
            if card and await self._send(ctx, card, in_place_of):
                return True
        await ctx.send(ctx.t("failed"))
        return False

    async def send_similar(self, ctx: ReaderContext, card: Card) -> bool:
        async with self.database.transaction() as tx:
            earlier = await cards.caused_by(tx, ctx.reader.id, ctx.inbox_id)
        if earlier and earlier.message_id is not None:
            return True
        pick = await self.recommender.similar(ctx.reader.id, card.post_id)
        return pick is not None and await self._send_once(ctx, pick)

    async def send_found(self, ctx: ReaderContext, post_id: int) -> bool:
        """Sends a post from a list, even if the reader has had it."""
        async with self.database.transaction() as tx:
            card = await cards.of_post(tx, ctx.reader.id, post_id)
        if card:
            await self.send_again(ctx, card)
        return card is not None or await self.send_requested(ctx, post_id, Reason.SEARCH)

    async def send_requested(self, ctx: ReaderContext, post_id: int, reason: Reason) -> bool:
        """Sends a post that the reader chose, unless they have had it or may not see it."""
        pick = Recommendation(post_id, reason, None, candidate_source="reader", model="none")
        return await self._send_once(ctx, pick)

    async def send_again(
        self, ctx: ReaderContext, card: Card, in_place_of: int | None = None
    ) -> None:
        """At the reader's request, with the answer that they gave it."""
        reader = ctx.reader
        async with self.database.transaction() as tx:
            answer = await events.last_answer(tx, reader.id, card.post_id)
        screen = card_screen(card, answer, reader, ctx.t, self.clock())
        await self._note(reader, card, await screen.put(ctx.bot, reader.telegram_id, in_place_of))

    async def _send_once(self, ctx: ReaderContext, pick: Recommendation) -> bool:
        reader_id, impression = ctx.reader.id, ImpressionContext(Surface.SEARCH, ctx.inbox_id)
        async with self.database.transaction() as tx:
            card = await cards.log(tx, reader_id, pick, impression, self.clock())
            card = card or await cards.take_refused(tx, reader_id, ctx.inbox_id, pick.post_id)
        return card is not None and await self._send(ctx, card)

    async def _send(self, ctx: ReaderContext, card: Card, in_place_of: int | None = None) -> bool:
        reader = ctx.reader
        screen = card_screen(card, None, reader, ctx.t, self.clock())
        try:
            message_id = await screen.put(ctx.bot, reader.telegram_id, in_place_of)
        except TelegramBadRequest as error:
            log.warning("Telegram rejected the card of post %d: %s", card.post_id, error.message)
            return False
        except (TelegramRetryAfter, TelegramForbiddenError):
            async with self.database.transaction() as tx:
                await cards.set_refused(tx, card.id)
            raise
        except TelegramNetworkError:
            async with self.database.transaction() as tx:
                await cards.set_refused_if_lost(tx, reader.id)
            raise
        await self._note(reader, card, message_id)
        return True

    async def _note(self, reader: Reader, card: Card, message_id: int) -> None:
        async with self.database.transaction() as tx:
            await cards.set_message(tx, reader.id, card.id, message_id)

    async def _why_empty(self, reader: Reader) -> str:
        """Embeds some posts first, if any wait."""
        async with self.database.transaction() as tx:
            if not await sources.listing(tx, reader.id):
                return "feed-no-sources"
        try:
            await self.recommender.embed_batch()
            return "feed-preparing" if (await self.recommender.health()).backlog else "feed-ended"
        except RankingUnavailable:
            return "ranking-unavailable"


async def _assignment(
    tx: Transaction, reader: Reader, inbox_id: int
) -> tuple[Variant, ImpressionContext]:
    if running := await experiments.running(tx, reader.id):
        experiment, cards_so_far = running
        if arm := experiment.arm(reader.id, cards_so_far):
            variant = experiment.variant if arm is Arm.TREATMENT else Variant.SERVED
            return variant, ImpressionContext(
                caused_by=inbox_id, experiment_id=experiment.id, arm=arm
            )
    return Variant.SERVED, ImpressionContext(caused_by=inbox_id)
