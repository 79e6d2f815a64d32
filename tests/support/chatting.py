"""Steps of a conversation, each of which returns when the bot has finished with it."""

import asyncio
import re
from dataclasses import dataclass, replace
from datetime import timedelta

from bot.dispatcher import Services
from jobs.embed import embed_backlog
from jobs.scheduler import Job
from tests.support.telegram.chats import User
from tests.support.telegram.fake import FakeTelegram
from tests.support.web_server import rss
from winnow.db import tables
from winnow.db.accounts import readers
from winnow.db.content import posts, sources, vectors
from winnow.db.database import Database
from winnow.db.interactions import events
from winnow.domain.clock import system_clock
from winnow.domain.events import ANSWERS
from winnow.domain.posts import Entry
from winnow.domain.sources import SourceKind, Visibility

TIMEOUT_SECONDS = 120


async def replies(user):
    """All that the bot has to say so far. It handles one chat's updates in order, so its answer
    to /help, which changes nothing, marks the end."""
    await user.send("/help")
    found = []
    while "/feed — " not in (message := await user.next_message(TIMEOUT_SECONDS)).text:
        found.append(message)
    return found


async def reply(user):
    found = await replies(user)
    assert len(found) == 1, found
    return found[0]


async def ask(user, text):
    await user.send(text)
    return await reply(user)


async def tap(user, message, label):
    """Returns the new messages; `message` itself shows any edit."""
    query = await user.press(message, label)
    found = await replies(user)
    assert query.text is not None, "the tap was never answered"
    return found


async def walk(user, screen, *labels):
    """Taps one button after another on a screen that changes in place, and returns it."""
    for label in labels:
        assert await tap(user, screen, label) == []
    return screen


async def double_tap(user, message, label):
    """Both taps are made before the bot sees either. Returns the new messages."""
    queries = [await user.press(message, label) for _ in range(2)]
    found = await replies(user)
    assert all(query.text is not None for query in queries), "a tap was never answered"
    allow_redrawing(user.telegram)
    return found


def allow_redrawing(telegram):
    """A repeated tap draws its screen all the same: a crash may have cut the first one short."""
    telegram.violations[:] = [one for one in telegram.violations if "not modified" not in one]


async def read_feed(user, limit):
    """Up to `limit` cards, and fewer if the feed ends."""
    cards, message = [], await ask(user, "/feed")
    while is_card(message) and len(cards := [*cards, message]) < limit:
        (message,) = await tap(user, message, "⏭")
    return cards


async def forward(user, text, **fields):
    """From a channel. Returns the bot's replies."""
    origin = {"type": "channel", "chat": {"id": -5, "type": "channel"}, "message_id": 1, "date": 1}
    await user.send(text, forward_origin=origin, **fields)
    return await replies(user)


def is_card(message):
    return any("👎" in label for label in message.buttons)


def data_of(message, label):
    return next(b["callback_data"] for row in message.keyboard for b in row if label in b["text"])


def title(card):
    return card.text.partition("\n")[0]


def listed(screen):
    """The phrases, sources or posts on a screen, without their counts and marks."""
    return re.findall(r"^(?:•|\d+\.) (.*?)(?: [—🔒⭐🔇].*| · 👍.*)?$", screen.text, re.MULTILINE)


def ticked(screen):
    return [label.removeprefix("✓ ") for label in screen.buttons if label.startswith("✓")]


def feed(name, *titles, text=None):
    """Its posts have no links."""
    return rss(name, [{"title": one, "guid": one, "description": text} for one in titles])


def opml(addresses):
    outlines = "".join(f'<outline text="{name}" xmlUrl="{url}"/>' for name, url in addresses)
    return f'<opml><body><outline text="Folder">{outlines}</outline></body></opml>'


async def eventually(check):
    """For states of the database, which announces nothing."""
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while not await check():  # noqa: ASYNC110
            await asyncio.sleep(0.03)


@dataclass
class BotHarness:
    """A running bot with open access, and what is around it."""

    telegram: FakeTelegram
    database: Database
    admin: User
    encoder: str
    services: Services | None = None
    """Those of a bot in this process."""

    async def reader(self, interests=None, language="en"):
        user = self.telegram.user(language=language)
        await ask(user, "/start")
        if interests:
            await ask(user, interests)
        return user

    async def subscriber(self, web, links):
        """A new reader with a private source, Notes, whose posts have these titles and links."""
        items = [{"title": name, "guid": name, "link": link} for name, link in links.items()]
        web.serve("/notes", rss("Notes", items))
        return await self.reader(web.url("/notes"))

    async def publish(self, name, titles, days_ago=0):
        """Puts a source into the catalogue of a bot in this process, and embeds its posts."""
        then = system_clock() - timedelta(days_ago)
        entries = [Entry(one, "", None, then, (one,)) for one in titles]
        async with self.database.transaction() as tx:
            source = await sources.create(tx, SourceKind.FEED, name, Visibility.EVERYONE)
            stored = await posts.store(tx, source.id, entries, then)
        await embed_backlog(self.services.recommender)
        await self.embedded()
        return stored.post_ids

    async def digest(self, user):
        """Turns the reader's digest on, brings its hour, and returns the message."""
        now = system_clock()
        await walk(user, await ask(user, "/digest"), "Daily")
        reader = await self.row_of(user)
        async with self.database.transaction() as tx:
            schedule = replace(reader.notifications, digest_hour=now.hour)
            await readers.set_notifications(tx, reader.id, schedule, now - timedelta(hours=2))
        self.services.schedule.wake(Job.DIGEST)
        return await user.next_message(TIMEOUT_SECONDS)

    async def row_of(self, user):
        async with self.database.transaction() as tx:
            return await readers.find(tx, user.id)

    async def log_of(self, user):
        reader = await self.row_of(user)
        async with self.database.transaction() as tx:
            return await events.of_readers(tx, [reader.id])

    async def answers(self, user):
        """What the reader has said about cards, as it is stored."""
        return [event.action for event in await self.log_of(user) if event.action in ANSWERS]

    async def handled(self, chat):
        """For groups and channels, where the bot has nothing to say."""

        async def is_done():
            async with self.database.transaction() as tx:
                return not await tx.scalar(tables.inbox.select().filter_by(chat_id=chat.id))

        await self.telegram.until(lambda: not self.telegram.unconfirmed)
        await eventually(is_done)

    async def embedded(self):
        async def is_done():
            async with self.database.transaction() as tx:
                return not await vectors.backlog(tx, await vectors.encoder_id(tx, self.encoder))

        await eventually(is_done)
