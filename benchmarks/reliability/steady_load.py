"""A steady load of taps, interests, sources, digests, broadcasts and new posts."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count
from random import Random

import sqlalchemy as sa
from aiohttp import web

from bot.transport.retry import retry_on_db_outage
from bot.ui.callback_data import AnswerCard
from recommender.training import FEWEST_ANSWERS
from tests.support.chatting import ask, data_of, is_card
from tests.support.telegram.chats import User
from tests.support.web_server import rss
from winnow.db import tables
from winnow.db.accounts import readers
from winnow.db.interactions import events
from winnow.db.operations import broadcasts
from winnow.domain.clock import system_clock
from winnow.domain.events import Action, Event
from winnow.domain.notifications import Cadence

WORDS = [f"word{number}" for number in range(2000)]
READERS, SECONDS_A_TAP = 30, 5
FEEDS, ITEMS, SECONDS_A_POST = 10, 200, 5
LIVE_POSTS = FEEDS * ITEMS
"""So the window is full from the start, and what it holds does not grow."""
MOST_ADDED = 10
"""Interests, and sources, by each reader."""
HISTORY = timedelta(minutes=5)
NOTICE_SECONDS = 20
BROADCAST = "Broadcast number"


@dataclass
class Reader:
    """A simulated person, and all that they have asked for."""

    user: User
    ratings: dict[int, Action] = field(default_factory=dict)
    """By card."""
    interests: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)

    async def next_card(self, seconds):
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while True:
                    message = await self.user.next_message(timeout=None)
                    if card_id(message):
                        return message
        return None


def card_id(message):
    """None for any other message, a digest too."""
    data = data_of(message, "👎") if is_card(message) else ""
    return AnswerCard.unpack(data).card if data.startswith(AnswerCard.__prefix__) else None


class Load:
    def __init__(self, harness, site, seed):
        self.readers = []
        self._stage, self._site, self._random = harness, site, Random(seed)

    async def prepare(self):
        """Adds the feeds and the readers, and enough answers to train on."""
        await self._stage.admin.send("/start")
        for number in range(FEEDS):
            self._site.handle(f"/feeds/{number}", partial(_growing_feed, number))
            await self._stage.admin.send(self._site.url(f"/feeds/{number}"))
        await self._stage.handled(self._stage.admin)
        await self._stage.embedded()
        self.readers = [Reader(await self._stage.reader()) for _ in range(READERS)]
        await ask(self.readers[0].user, "/feed")
        async with self._stage.database.transaction() as tx:
            is_old = tables.posts.c.published_at < system_clock() - HISTORY
            post_ids = list(await tx.scalars(sa.select(tables.posts.c.id).where(is_old)))
            for reader in self.readers:
                reader_id = (await readers.find(tx, reader.user.id)).id
                await events.append(tx, list(self._history(reader_id, post_ids)))
            await tx.execute(tables.readers.update().values(cadence=Cadence.DAILY))

    async def run(self):
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._publish_notices())
            for reader in self.readers:
                tasks.create_task(self._read(reader))

    def _history(self, reader_id, post_ids):
        for post_id in self._random.sample(post_ids, 2 * FEWEST_ANSWERS // READERS):
            then = system_clock() - HISTORY * self._random.random()
            answer = Action.LIKE if post_id % 2 else Action.DISLIKE
            yield Event(reader_id, then, Action.SHOWN, post_id)
            yield Event(reader_id, then + timedelta(microseconds=1), answer, post_id)

    async def _read(self, reader):
        while True:
            await asyncio.sleep(self._random.expovariate(1 / SECONDS_A_TAP))
            if card := await reader.next_card(SECONDS_A_TAP):
                await self._rate(reader, card)
            else:
                await reader.user.send("/feed")
                await reader.user.telegram.until(lambda: reader.user.unread, timeout=None)
            if self._random.random() < 0.1:
                await self._add_something(reader)

    async def _rate(self, reader, card):
        label, action = self._random.choice([("👍", Action.LIKE), ("👎", Action.DISLIKE)])
        reader.ratings[card_id(card)] = action
        for _ in range(2 if self._random.random() < 0.1 else 1):
            await reader.user.press(card, label)

    async def _add_something(self, reader):
        if len(reader.interests) <= len(reader.sources) < MOST_ADDED:
            phrase = self._random.choice([one for one in WORDS if one not in reader.interests])
            reader.interests.append(phrase)
            await reader.user.send(f"/interests {phrase}")
        elif len(reader.sources) < MOST_ADDED:
            name = f"Diary-{reader.user.id}-{len(reader.sources)}"
            self._site.serve(f"/{name}", rss(name, [{"title": name, "guid": name}]))
            reader.sources.append(name)
            await reader.user.send(self._site.url(f"/{name}"))

    async def _publish_notices(self):
        for number in count(1):
            await retry_on_db_outage(partial(self._broadcast_and_bring_digests, number))
            await asyncio.sleep(NOTICE_SECONDS)

    async def _broadcast_and_bring_digests(self, number):
        chosen = [reader.user.id for reader in self._random.sample(self.readers, READERS // 4)]
        due = tables.readers.update().where(tables.readers.c.telegram_id.in_(chosen))
        # Its own text at each try, so that a retry of ours cannot pass for a repeat of the bot's.
        text = f"{BROADCAST} {number}, {time.time_ns()}"
        async with self._stage.database.transaction() as tx:
            await tx.execute(due.values(digest_due_at=system_clock()))
            await broadcasts.start(tx, (await broadcasts.draft(tx, text, [])).id, system_clock())


async def _growing_feed(number, _request):
    newest = int(time.time() / SECONDS_A_POST)
    items = [
        {
            "title": " ".join(Random(f"{number} {item}").sample(WORDS, 8)),
            "guid": f"{number}-{item}",
            "pubDate": datetime.fromtimestamp(item * SECONDS_A_POST, UTC),
        }
        for item in range(newest, newest - ITEMS, -1)
    ]
    return web.Response(body=rss(f"Feed {number}", items), content_type="application/rss+xml")
