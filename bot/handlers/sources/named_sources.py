"""Messages that name a source: an address, or an @channel."""

import re
from dataclasses import dataclass

from aiogram import F, Router
from aiogram.filters import Command, CommandObject
from aiogram.types import Message

from bot.context import ReaderContext
from bot.handlers.interests.typed_interests import confirmation
from bot.handlers.sources.adding_sources import add_address, add_outlines
from bot.ui.callback_data import PhraseList
from jobs.scheduler import Scheduler
from recommender.interests.parsing.parser import read_interests
from winnow.ingest.addresses import find_addresses
from winnow.ingest.parse.opml import Outline
from winnow.services.subscriptions import SubscriptionService

_CHANNEL_NAME = re.compile(r"(?<![\w/.])@[A-Za-z]\w{3,31}\b")


@dataclass(frozen=True, slots=True)
class NamedSources:
    """The addresses and @channels in a message, and the rest of its text."""

    addresses: list[str]
    has_channel: bool
    other_words: str


def register(router: Router) -> None:
    for kind in (Command("interests", "sources", ignore_case=True), ~F.text.startswith("/")):
        router.message.register(add_named, kind, names_sources)


async def names_sources(
    message: Message, command: CommandObject | None = None
) -> dict[str, NamedSources] | bool:
    text = (command.args if command else message.text) or ""
    addresses = list(dict.fromkeys(find_addresses(text)))
    for address in sorted(addresses, key=len, reverse=True):
        text = text.replace(address, "\n")
    text, names = _CHANNEL_NAME.subn("\n", text)
    return {"named": NamedSources(addresses, names > 0, text)} if addresses or names else False


async def add_named(
    message: Message,
    named: NamedSources,
    ctx: ReaderContext,
    subscriptions: SubscriptionService,
    schedule: Scheduler,
    command: CommandObject | None = None,
) -> None:
    if named.has_channel:
        await message.answer(ctx.t("channel-how"))
    if len(named.addresses) == 1:
        await add_address(ctx, subscriptions, named.addresses[0])
    elif named.addresses:
        outlines = [Outline(address, "") for address in named.addresses]
        await add_outlines(ctx, subscriptions, schedule, outlines)
    # The words around an address may be interests, or just "please add".
    subject = command.command.lower() if command else ctx.reader.awaiting
    if subject == PhraseList.INTERESTS and (parsed := read_interests(named.other_words)):
        await ctx.send(await confirmation(ctx, named.other_words, parsed))
