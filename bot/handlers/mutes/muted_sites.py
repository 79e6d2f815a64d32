"""The list of muted sources and domains, and its buttons."""

from aiogram import Bot, Router
from aiogram.types import CallbackQuery

from bot.handlers.interests.phrase_book import PhraseBook, tag
from bot.ui.callback_data import SetDomainMuted, SetSourceMuted, ShowMutedSites
from bot.ui.formatting import domain_name
from bot.ui.layout import NAME_UNITS, Page, Row, button, in_rows, keyboard, trim
from bot.ui.screens import Screen
from winnow.db.content import sources
from winnow.db.interactions import events
from winnow.domain.events import Action, Event


def muted_sites_router() -> Router:
    router = Router()
    router.callback_query.register(show_page, ShowMutedSites.filter())
    router.callback_query.register(set_source_muted, SetSourceMuted.filter())
    router.callback_query.register(set_domain_muted, SetDomainMuted.filter())
    return router


async def show_page(
    tap: CallbackQuery, callback_data: ShowMutedSites, bot: Bot, book: PhraseBook
) -> None:
    await (await muted_sites_screen(book, page_number=callback_data.page)).replace(bot, tap)


async def set_source_muted(
    tap: CallbackQuery, callback_data: SetSourceMuted, bot: Bot, book: PhraseBook
) -> None:
    action, undo = Action.MUTE if callback_data.is_muted else Action.UNMUTE, []
    async with book.database.transaction() as tx:
        for source in await sources.visible(tx, book.reader.id, [callback_data.source]):
            event = Event(book.reader.id, book.clock(), action, source_id=source.id)
            if (await events.preferences(tx, book.reader.id)).apply(event):
                await events.append(tx, [event])
            undo = _undo(source.title, callback_data)
    await (await muted_sites_screen(book, undo, page_number=callback_data.page)).replace(bot, tap)


async def set_domain_muted(
    tap: CallbackQuery, callback_data: SetDomainMuted, bot: Bot, book: PhraseBook
) -> None:
    action, undo = Action.MUTE_DOMAIN if callback_data.is_muted else Action.UNMUTE_DOMAIN, []
    async with book.database.transaction() as tx:
        domains = await events.domains_ever_muted(tx, book.reader.id)
    for domain in domains:
        if tag(domain) == callback_data.tag:
            await book.change([(action, domain)])
            undo = _undo(domain_name(domain), callback_data)
    await (await muted_sites_screen(book, undo, page_number=callback_data.page)).replace(bot, tap)


def _undo(name: str, done: SetSourceMuted | SetDomainMuted) -> Row:
    again = done.model_copy(update={"is_muted": True})
    return [] if done.is_muted else [button(f"↩ {name}", again)]


async def muted_sites_screen(book: PhraseBook, *extra: Row, page_number: int = 0) -> Screen:
    preferences = await book.preferences()
    async with book.database.transaction() as tx:
        muted = await sources.visible(tx, book.reader.id, preferences.muted_sources)
    entries: list[tuple[str, SetSourceMuted | SetDomainMuted]] = [
        (domain_name(domain), SetDomainMuted(tag=tag(domain), is_muted=False))
        for domain in sorted(preferences.muted_domains)
    ]
    entries += [(one.title, SetSourceMuted(source=one.id, is_muted=False)) for one in muted]
    page = Page.of(entries, page_number)
    lines = [book.t("muted-sites-title" if entries else "muted-sites-none")]
    lines += [f"• {trim(name, NAME_UNITS)}" for name, _ in page.items]
    removers = (
        button(f"✖ {name}", unmute.model_copy(update={"page": page.number}))
        for name, unmute in page.items
    )
    turners = page.turners(lambda number: ShowMutedSites(page=number))
    return Screen("\n".join(lines), keyboard(*extra, *in_rows(removers, 2), turners))
