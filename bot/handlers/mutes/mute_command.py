"""/mute, with words, with addresses, or alone."""

from aiogram import Bot, F, Router
from aiogram.filters import Command, CommandObject, MagicData
from aiogram.types import Message

from bot.handlers.interests.phrase_book import PhraseBook
from bot.handlers.interests.typed_interests import mute_phrases
from bot.handlers.mutes.muted_sites import muted_sites_screen
from bot.handlers.sources.named_sources import Named, names_sources
from bot.ui.callback_data import PhraseList
from bot.ui.source_errors import fault_line
from recommender.interests.parsing.parser import read_exclusions
from winnow.domain.events import Action
from winnow.domain.links import domain_of
from winnow.ingest.addresses import normalise_address
from winnow.ingest.errors import SourceError


def mute_command_router() -> Router:
    """Goes before the router that takes an address for a source to add."""
    router = Router()
    mute = Command("mute", ignore_case=True)
    is_answer = MagicData(F.reader.awaiting == PhraseList.EXCLUSIONS)
    router.message.register(mute_named, mute, names_sources)
    router.message.register(mute_named, is_answer, ~F.text.startswith("/"), names_sources)
    router.message.register(mute_command, mute)
    return router


async def mute_command(
    message: Message, command: CommandObject, bot: Bot, book: PhraseBook
) -> None:
    if phrases := read_exclusions(command.args or ""):
        await (await mute_phrases(book, phrases)).send(bot, message.chat.id)
        return
    preferences = await book.preferences()
    if preferences.muted_sources or preferences.muted_domains:
        await (await muted_sites_screen(book)).send(bot, message.chat.id)
    await (await book.asking_screen(PhraseList.EXCLUSIONS)).send(bot, message.chat.id)


async def mute_named(message: Message, named: Named, bot: Bot, book: PhraseBook) -> None:
    domains = []
    for address in named.addresses:
        try:
            domains.append(domain_of(normalise_address(address)))
        except SourceError as error:
            await message.answer(fault_line(book.t, address, error.fault, error.status))
            return
    phrases = read_exclusions(named.other_words)
    await book.change(
        [(Action.MUTE_DOMAIN, domain) for domain in domains if domain]
        + [(Action.ADD_EXCLUSION, phrase) for phrase in phrases]
    )
    if named.has_channel:
        await message.answer(book.t("mute-channel-how"))
    if domains:
        await (await muted_sites_screen(book)).send(bot, message.chat.id)
    if phrases:
        await (await book.screen_with(PhraseList.EXCLUSIONS, phrases)).send(bot, message.chat.id)
    await book.expect(None)
