"""Choosing, logging and sending a reader's next card."""

import logging
from collections import deque
from dataclasses import dataclass, field
from time import perf_counter

from aiogram import Bot
from aiogram.exceptions import (
    TelegramBadRequest,
    TelegramForbiddenError,
    TelegramNetworkError,
    TelegramRetryAfter,
)

from bot.cards import card_screen
from bot.texts import Say
from domain.cards import Pick
from domain.clock import Clock
from domain.errors import RankingUnavailable
from domain.events import Context
from domain.experiments import Arm, Variant
from recommender.interface import Recommender
from storage import cards, events, experiments, sources
from storage.cards import Card, Occasion
from storage.database import Database, Transaction
from storage.readers import Reader

log = logging.getLogger(__name__)

ATTEMPTS = 5
TIMES_KEPT = 500


@dataclass(frozen=True)
class Delivery:
    database: Database
    recommender: Recommender
    clock: Clock
    seconds_taken: deque[float] = field(default_factory=lambda: deque(maxlen=TIMES_KEPT))
    """By the latest cards, from asking for one to having it ready for Telegram."""

    async def send_next(
        self, bot: Bot, reader: Reader, say: Say, cause: int, in_place_of: int | None = None
    ) -> bool:
        """Sends one card for the update `cause`, however often that update is replayed. Returns
        whether there is one."""
        started = perf_counter()
        async with self.database.transaction() as tx:
            earlier = await cards.caused_by(tx, reader.id, cause)
            if earlier and earlier.message_id:
                return True
            refused = await cards.take_refused(tx, reader.id, cause)
            if refused and await events.narrowed_since_showing(tx, reader.id, refused.post_id):
                # The filters that it passed are no longer the reader's.
                await cards.take_back(tx, reader.id, [refused], self.clock())
                refused = None
            variant, occasion = await _assignment(tx, reader, cause)
        if refused and await self._send(bot, reader, say, refused, in_place_of):
            return True

        for _ in range(ATTEMPTS):
            pick = await self.recommender.next(reader.id, variant)
            if pick is None:
                # Asked before the last try, or posts embedded in between would be denied.
                why_empty = await self._why_empty(reader)
                if (pick := await self.recommender.next(reader.id, variant)) is None:
                    await bot.send_message(reader.telegram_id, say(why_empty))
                    return False
            async with self.database.transaction() as tx:
                card = await cards.log(tx, reader.id, pick, occasion, self.clock())
            self.seconds_taken.append(perf_counter() - started)
            if card and await self._send(bot, reader, say, card, in_place_of):
                return True
        await bot.send_message(reader.telegram_id, say("failed"))
        return False

    async def send_requested(
        self, bot: Bot, reader: Reader, say: Say, cause: int, pick: Pick
    ) -> bool:
        """Sends a post that the reader chose, unless they have had it or may not see it."""
        async with self.database.transaction() as tx:
            card = await cards.log(
                tx, reader.id, pick, Occasion(Context.SEARCH, cause), self.clock()
            )
            card = card or await cards.take_refused(tx, reader.id, cause, pick.post_id)
        return card is not None and await self._send(bot, reader, say, card)

    async def send_again(
        self, bot: Bot, reader: Reader, say: Say, card: Card, in_place_of: int | None = None
    ) -> None:
        """At the reader's request, with the answer that they gave it."""
        async with self.database.transaction() as tx:
            answer = await events.last_answer(tx, reader.id, card.post_id)
        screen = card_screen(card, answer, reader, say, self.clock())
        await self._note(reader, card, await screen.put(bot, reader.telegram_id, in_place_of))

    async def _send(
        self, bot: Bot, reader: Reader, say: Say, card: Card, in_place_of: int | None = None
    ) -> bool:
        screen = card_screen(card, None, reader, say, self.clock())
        try:
            message_id = await screen.put(bot, reader.telegram_id, in_place_of)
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


async def _assignment(tx: Transaction, reader: Reader, cause: int) -> tuple[Variant, Occasion]:
    if running := await experiments.running(tx, reader.id):
        experiment, cards_so_far = running
        if arm := experiment.arm(reader.id, cards_so_far):
            variant = experiment.variant if arm is Arm.TREATMENT else Variant.SERVED
            return variant, Occasion(caused_by=cause, experiment_id=experiment.id, arm=arm)
    return Variant.SERVED, Occasion(caused_by=cause)
