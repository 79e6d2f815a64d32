"""/mute, with words, with addresses, or alone; and the list of muted sources and domains."""

from aiogram import Router
from aiogram.filters import Command, CommandObject
from aiogram.types import CallbackQuery, Message

from bot.context import ReaderContext
from bot.handlers.filters import answers, with_page
from bot.handlers.interests.typed_interests import mute_phrases
from bot.handlers.interests.views import ask_for_phrases, phrases_screen
from bot.handlers.sources.named_sources import NamedSources, names_sources
from bot.ui.callback_data import PhraseList, SetDomainMuted, SetSourceMuted, ShowMutedSites, tag
from bot.ui.formatting import domain_name
from bot.ui.layout import NAME_UNITS, Row, button, in_rows, keyboard, page_buttons, trim
from bot.ui.screens import Screen
from bot.ui.source_errors import fault_line
from recommender.interests.parsing.parser import read_exclusions
from winnow.domain.events import Action
from winnow.domain.links import domain_of
from winnow.ingest.addresses import normalise_address
from winnow.ingest.errors import SourceError
from winnow.services.paging import Page
from winnow.services.preferences import PreferenceService


def register(router: Router) -> None:
    """Goes before the router that takes an address for a source to add."""
    mute = Command("mute", ignore_case=True)
    router.message.register(mute_named, mute, names_sources)
    router.message.register(mute_named, answers(PhraseList.EXCLUSIONS), names_sources)
    router.message.register(mute_command, mute)
    router.callback_query.register(show_page, ShowMutedSites.filter(), with_page)
    router.callback_query.register(set_source_muted, SetSourceMuted.filter())
    router.callback_query.register(set_domain_muted, SetDomainMuted.filter())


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
    message: Message, named: NamedSources, ctx: ReaderContext, preferences: PreferenceService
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


async def show_page(
    _: CallbackQuery, ctx: ReaderContext, preferences: PreferenceService, page_number: int
) -> None:
    await ctx.show(await muted_sites_screen(ctx, preferences, page_number))


async def set_source_muted(
    _: CallbackQuery,
    callback_data: SetSourceMuted,
    ctx: ReaderContext,
    preferences: PreferenceService,
) -> None:
    action = Action.MUTE if callback_data.is_muted else Action.UNMUTE
    source = await preferences.mark_source(ctx.reader.id, callback_data.source, action)
    undo = _undo(source.title, callback_data) if source else []
    await ctx.show(await muted_sites_screen(ctx, preferences, callback_data.page, undo))


async def set_domain_muted(
    _: CallbackQuery,
    callback_data: SetDomainMuted,
    ctx: ReaderContext,
    preferences: PreferenceService,
) -> None:
    action, undo = Action.MUTE_DOMAIN if callback_data.is_muted else Action.UNMUTE_DOMAIN, []
    for domain in await preferences.domains_ever_muted(ctx.reader.id):
        if tag(domain) == callback_data.tag:
            await preferences.change(ctx.reader.id, [(action, domain)])
            undo = _undo(domain_name(domain), callback_data)
    await ctx.show(await muted_sites_screen(ctx, preferences, callback_data.page, undo))


def _undo(name: str, done: SetSourceMuted | SetDomainMuted) -> Row:
    again = done.model_copy(update={"is_muted": True})
    return [] if done.is_muted else [button(f"↩ {name}", again)]


async def muted_sites_screen(
    ctx: ReaderContext, preferences: PreferenceService, page_number: int = 0, *extra: Row
) -> Screen:
    domains, muted = await preferences.muted_sites(ctx.reader.id)
    entries: list[tuple[str, SetSourceMuted | SetDomainMuted]] = [
        (domain_name(domain), SetDomainMuted(tag=tag(domain), is_muted=False)) for domain in domains
    ]
    entries += [(one.title, SetSourceMuted(source=one.id, is_muted=False)) for one in muted]
    page = Page.of(entries, page_number)
    lines = [ctx.t("muted-sites-title" if entries else "muted-sites-none")]
    lines += [f"• {trim(name, NAME_UNITS)}" for name, _ in page.items]
    removers = (
        button(f"✖ {name}", unmute.model_copy(update={"page": page.number}))
        for name, unmute in page.items
    )
    pages = page_buttons(page, lambda number: ShowMutedSites(page=number))
    return Screen("\n".join(lines), keyboard(*extra, *in_rows(removers, 2), pages))
