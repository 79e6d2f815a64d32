"""/mute, with words, with addresses, or alone."""

from aiogram import Router
from aiogram.filters import Command, CommandObject
from aiogram.types import Message

from bot.context import ReaderContext
from bot.handlers.filters import answers
from bot.handlers.interests.typed_interests import mute_phrases
from bot.handlers.interests.views import ask_for_phrases, phrases_screen
from bot.handlers.mutes.muted_sites import muted_sites_screen
from bot.handlers.sources.named_sources import Named, names_sources
from bot.ui.callback_data import PhraseList
from bot.ui.source_errors import fault_line
from recommender.interests.parsing.parser import read_exclusions
from winnow.domain.events import Action
from winnow.domain.links import domain_of
from winnow.ingest.addresses import normalise_address
from winnow.ingest.errors import SourceError
from winnow.services.preferences import PreferenceService


def mute_command_router() -> Router:
    """Goes before the router that takes an address for a source to add."""
    router = Router()
    mute = Command("mute", ignore_case=True)
    router.message.register(mute_named, mute, names_sources)
    router.message.register(mute_named, answers(PhraseList.EXCLUSIONS), names_sources)
    router.message.register(mute_command, mute)
    return router


async def mute_command(
    _: Message, command: CommandObject, ctx: ReaderContext, preferences: PreferenceService
) -> None:
    if phrases := read_exclusions(command.args or ""):
        await mute_phrases(ctx, preferences, phrases)
        return
    stated = await preferences.get(ctx.reader.id)
    if stated.muted_sources or stated.muted_domains:
        await ctx.send(await muted_sites_screen(ctx, preferences))
    await ask_for_phrases(ctx, preferences, PhraseList.EXCLUSIONS)


async def mute_named(
    message: Message, named: Named, ctx: ReaderContext, preferences: PreferenceService
) -> None:
    domains = []
    for address in named.addresses:
        try:
            domains.append(domain_of(normalise_address(address)))
        except SourceError as error:
            await message.answer(fault_line(ctx.t, address, error.fault, error.status))
            return
    phrases = read_exclusions(named.other_words)
    changes = [(Action.MUTE_DOMAIN, domain) for domain in domains if domain]
    changes += [(Action.ADD_EXCLUSION, phrase) for phrase in phrases]
    await preferences.change(ctx.reader.id, changes)
    if named.has_channel:
        await message.answer(ctx.t("mute-channel-how"))
    if domains:
        await ctx.send(await muted_sites_screen(ctx, preferences))
    if phrases:
        await ctx.send(await phrases_screen(ctx, preferences, PhraseList.EXCLUSIONS, new=phrases))
    await ctx.expect(None)
