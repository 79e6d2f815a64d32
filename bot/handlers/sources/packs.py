"""Starter packs: well-known feeds by topic, added with a tap."""

from aiogram import Bot, Router
from aiogram.types import CallbackQuery

from bot.handlers.interests.phrase_book import PhraseBook
from bot.handlers.sources.adding_sources import add_outlines
from bot.ui.callback_data import AddPack, ShowPacks, SuggestPacks
from bot.ui.layout import NAME_UNITS, button, in_rows, keyboard, trim
from bot.ui.screens import Screen, if_possible
from bot.ui.translator import Translator
from jobs.collect import FeedPoller
from jobs.scheduler import Scheduler
from winnow.db.accounts.readers import Reader
from winnow.ingest.starter_packs import StarterPack
from winnow.services.subscriptions import Subscriber


def packs_router() -> Router:
    router = Router()
    router.callback_query.register(show_packs, ShowPacks.filter())
    router.callback_query.register(suggest_packs, SuggestPacks.filter())
    router.callback_query.register(add_pack, AddPack.filter())
    return router


def packs_screen(packs: list[StarterPack], t: Translator, text: str) -> Screen:
    own_language_first = sorted(packs, key=lambda pack: pack.language != t.language)
    offers = (
        button(f"{pack.title} · {pack.language.upper()}", AddPack(key=pack.key))
        for pack in own_language_first
    )
    return Screen(text, keyboard(*in_rows(offers, 2)))


async def show_packs(
    tap: CallbackQuery, bot: Bot, t: Translator, is_admin: bool, packs: list[StarterPack]
) -> None:
    await packs_screen(packs, t, t("packs" if is_admin else "packs-own")).replace(bot, tap)


async def suggest_packs(
    tap: CallbackQuery,
    callback_data: SuggestPacks,
    bot: Bot,
    book: PhraseBook,
    packs: list[StarterPack],
) -> None:
    """For an interest that no source covers: the nearest pack in each language."""
    phrase = await book.draft(callback_data.draft)
    await if_possible(tap.answer(None if phrase else book.t("button-expired")))
    if phrase:
        closeness = await book.recommender.closeness(phrase, [pack.title for pack in packs])
        ranked = sorted(zip(closeness, packs, strict=True), key=lambda pair: pair[0])
        nearest = list({pack.language: pack for _, pack in ranked}.values())
        lines = (
            f"{pack.title}: {', '.join(feed.title for feed in pack.feeds)}" for pack in nearest
        )
        text = "\n\n".join([book.t("packs-for", interest=trim(phrase, NAME_UNITS)), *lines])
        await packs_screen(nearest, book.t, text).send(bot, tap.from_user.id)


async def add_pack(
    tap: CallbackQuery,
    callback_data: AddPack,
    bot: Bot,
    reader: Reader,
    is_admin: bool,
    t: Translator,
    packs: list[StarterPack],
    poller: FeedPoller,
    schedule: Scheduler,
) -> None:
    pack = next((pack for pack in packs if pack.key == callback_data.key), None)
    await if_possible(tap.answer(None if pack else t("button-expired")))
    if pack:
        subscriber = Subscriber(reader.id, is_admin)
        await add_outlines(bot, tap.from_user.id, subscriber, t, poller, schedule, pack.feeds)
