"""Choosing, logging and sending a reader's next card."""

import logging
from dataclasses import dataclass

from aiogram import Bot
from aiogram.exceptions import TelegramBadRequest, TelegramForbiddenError, TelegramRetryAfter

from bot.cards import card_message
from bot.texts import Say
from domain.cards import Motive, Pick
from domain.clock import Clock
from recommender.interface import Recommender
from storage import cards, sources
from storage.cards import Card
from storage.database import Database
from storage.readers import Reader

log = logging.getLogger(__name__)

ATTEMPTS = 5


@dataclass(frozen=True)
class Delivery:
    database: Database
    recommender: Recommender
    clock: Clock

    async def send_next(self, bot: Bot, reader: Reader, say: Say, cause: int) -> None:
        """Sends one card for the update `cause`, however often that update is replayed."""
        async with self.database.transaction() as tx:
            earlier = await cards.caused_by(tx, reader.id, cause)
            if earlier and earlier.message_id:
                return
            # A card whose fate is unknown may have arrived, so only a refused one is sent again.
            refused = await cards.take_refused(tx, reader.id, cause)
        if refused and await self._send(bot, reader, say, refused):
            return

        for _ in range(ATTEMPTS):
            pick = await self.recommender.next(reader.id)
            if pick is None:
                await self.recommender.embed_batch()
                # Asked before the last try, or posts embedded in between would be denied.
                why_empty = await self._why_empty(reader)
                if (pick := await self.recommender.next(reader.id)) is None:
                    await bot.send_message(reader.telegram_id, say(why_empty))
                    return
            async with self.database.transaction() as tx:
                card = await cards.log(tx, reader.id, pick, cause, self.clock())
            if card and await self._send(bot, reader, say, card):
                return
        await bot.send_message(reader.telegram_id, say("failed"))

    async def send_requested(
        self, bot: Bot, reader: Reader, say: Say, cause: int, post_id: int
    ) -> bool:
        """Sends this very post, unless the reader has had it or may not see it."""
        pick = Pick(post_id, Motive.REQUESTED, None, candidate_source="reader", model="none")
        async with self.database.transaction() as tx:
            card = await cards.log(tx, reader.id, pick, cause, self.clock())
            card = card or await cards.take_refused(tx, reader.id, cause, post_id)
        return card is not None and await self._send(bot, reader, say, card)

    async def _send(self, bot: Bot, reader: Reader, say: Say, card: Card) -> bool:
        try:
            message = await bot(card_message(card, reader.telegram_id, say, self.clock()))
        except TelegramBadRequest as error:
            log.warning("Telegram rejected the card of post %d: %s", card.post_id, error.message)
            return False
        except (TelegramRetryAfter, TelegramForbiddenError):
            async with self.database.transaction() as tx:
                await cards.set_refused(tx, card.id)
            raise
        async with self.database.transaction() as tx:
            await cards.set_message(tx, card.id, message.message_id)
        return True

    async def _why_empty(self, reader: Reader) -> str:
        async with self.database.transaction() as tx:
            if not await sources.listing(tx, reader.id, with_catalogue=True):
                return "feed-no-sources"
        return "feed-preparing" if await self.recommender.backlog() else "feed-ended"
