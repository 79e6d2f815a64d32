"""Steps of a conversation, each of which returns when the bot has finished with it."""

import asyncio
from dataclasses import dataclass

from domain.events import ANSWERS
from storage import events, inbox, readers, vectors
from storage.database import Database
from tests.fake_telegram import FakeTelegram
from tests.telegram_chats import User
from tests.web_server import rss

PATIENCE_SECONDS = 120


async def replies(user):
    """All that the bot has to say so far. It handles one chat's updates in order, so its answer
    to /help, which changes nothing, marks the end."""
    await user.send("/help")
    found = []
    while "/feed — " not in (message := await user.next_message(PATIENCE_SECONDS)).text:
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


async def read_feed(user, limit):
    """Up to `limit` cards, and fewer if the feed ends."""
    cards, message = [], await ask(user, "/feed")
    while is_card(message) and len(cards := [*cards, message]) < limit:
        (message,) = await tap(user, message, "⏭")
    return cards


def is_card(message):
    return any("👎" in label for label in message.buttons)


def data_of(message, label):
    return next(b["callback_data"] for row in message.keyboard for b in row if label in b["text"])


def title(card):
    return card.text.partition("\n")[0]


def listed(screen):
    """The phrases or sources on a screen, without their counts."""
    lines = [line for line in screen.text.splitlines() if line.startswith("• ")]
    return [line.removeprefix("• ").partition(" — ")[0] for line in lines]


def feed(name, *titles, text=None):
    """Its posts have no links."""
    return rss(name, [{"title": one, "guid": one, "description": text} for one in titles])


def opml(addresses):
    outlines = "".join(f'<outline text="{name}" xmlUrl="{url}"/>' for name, url in addresses)
    return f'<opml><body><outline text="Folder">{outlines}</outline></body></opml>'


async def eventually(check):
    """For states of the database, which announces nothing."""
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not await check():  # noqa: ASYNC110
            await asyncio.sleep(0.03)


@dataclass
class Stage:
    """A running bot with open access, and what is around it."""

    telegram: FakeTelegram
    database: Database
    admin: User
    encoder: str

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

    async def log_of(self, user):
        async with self.database.transaction() as tx:
            return await events.of_readers(tx, [(await readers.find(tx, user.id)).id])

    async def answers(self, user):
        """What the reader has said about cards, as it is stored."""
        return [event.action for event in await self.log_of(user) if event.action in ANSWERS]

    async def handled(self, chat):
        """For groups and channels, where the bot has nothing to say."""

        async def is_done():
            async with self.database.transaction() as tx:
                return not any(str(chat.id) in text for _, text in await inbox.unhandled(tx, 0))

        await self.telegram.until(lambda: not self.telegram.unconfirmed)
        await eventually(is_done)

    async def embedded(self):
        async def is_done():
            async with self.database.transaction() as tx:
                return not await vectors.backlog(tx, await vectors.encoder_id(tx, self.encoder))

        await eventually(is_done)
