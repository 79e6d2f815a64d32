"""The list of muted sources and domains, and its buttons."""

from aiogram import Router
from aiogram.types import CallbackQuery

from bot.context import ReaderContext
from bot.handlers.filters import turns_page
from bot.ui.callback_data import SetDomainMuted, SetSourceMuted, ShowMutedSites, tag
from bot.ui.formatting import domain_name
from bot.ui.layout import NAME_UNITS, Row, button, in_rows, keyboard, page_buttons, trim
from bot.ui.screens import Screen
from winnow.domain.events import Action
from winnow.services.paging import Page
from winnow.services.preferences import PreferenceService


def muted_sites_router() -> Router:
    router = Router()
    router.callback_query.register(show_page, turns_page(ShowMutedSites))
    router.callback_query.register(set_source_muted, SetSourceMuted.filter())
    router.callback_query.register(set_domain_muted, SetDomainMuted.filter())
    return router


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
