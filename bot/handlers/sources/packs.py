"""Starter packs: well-known feeds by topic, added with a tap."""

from aiogram import Router
from aiogram.types import CallbackQuery

from bot.context import ReaderContext
from bot.handlers.filters import own_draft
from bot.handlers.sources.adding_sources import add_outlines
from bot.ui.callback_data import AddPack, ShowPacks, SuggestPacks
from bot.ui.layout import NAME_UNITS, button, in_rows, keyboard, trim
from bot.ui.screens import Screen
from bot.ui.translator import Translator
from jobs.scheduler import Scheduler
from recommender.interface import Recommender
from winnow.ingest.starter_packs import StarterPack
from winnow.services.subscriptions import SubscriptionService


def register(router: Router) -> None:
    router.callback_query.register(show_packs, ShowPacks.filter())
    router.callback_query.register(suggest_packs, SuggestPacks.filter(), own_draft)
    router.callback_query.register(add_pack, AddPack.filter())


def packs_screen(packs: list[StarterPack], t: Translator, text: str) -> Screen:
    own_language_first = sorted(packs, key=lambda pack: pack.language != t.language)
    offers = (
        button(f"{pack.title} · {pack.language.upper()}", AddPack(key=pack.key))
        for pack in own_language_first
    )
    return Screen(text, keyboard(*in_rows(offers, 2)))


async def show_packs(_: CallbackQuery, ctx: ReaderContext, packs: list[StarterPack]) -> None:
    await ctx.show(packs_screen(packs, ctx.t, ctx.t("packs" if ctx.is_admin else "packs-own")))


async def suggest_packs(
    _: CallbackQuery,
    text: str,
    ctx: ReaderContext,
    recommender: Recommender,
    packs: list[StarterPack],
) -> None:
    """For an interest that no source covers: the nearest pack in each language."""
    await ctx.answer_tap()
    closeness = await recommender.similarity(text, [pack.title for pack in packs])
    ranked = sorted(zip(closeness, packs, strict=True), key=lambda pair: pair[0])
    nearest = list({pack.language: pack for _, pack in ranked}.values())
    lines = (f"{pack.title}: {', '.join(feed.title for feed in pack.feeds)}" for pack in nearest)
    title = ctx.t("packs-for", interest=trim(text, NAME_UNITS))
    await ctx.send(packs_screen(nearest, ctx.t, "\n\n".join([title, *lines])))


async def add_pack(
    _: CallbackQuery,
    callback_data: AddPack,
    ctx: ReaderContext,
    packs: list[StarterPack],
    subscriptions: SubscriptionService,
    schedule: Scheduler,
) -> None:
    pack = next((pack for pack in packs if pack.key == callback_data.key), None)
    await ctx.answer_tap(None if pack else ctx.t("button-expired"))
    if pack:
        await add_outlines(ctx, subscriptions, schedule, pack.feeds)
