"""Starter packs: well-known feeds by topic, added to the catalogue with a tap."""

from aiogram import Bot, Router
from aiogram.types import CallbackQuery

from bot.buttons import AddPack, ShowPacks
from bot.layout import button, in_rows, keyboard
from bot.reader.adding_sources import add_outlines
from bot.screens import Screen, if_possible
from bot.texts import Say
from jobs.collect import Collector
from jobs.schedule import Schedule
from jobs.subscriptions import Subscriber
from sources.starter_packs import StarterPack
from storage.readers import Reader


def packs_router() -> Router:
    router = Router()
    router.callback_query.register(show_packs, ShowPacks.filter())
    router.callback_query.register(add_pack, AddPack.filter())
    return router


def packs_screen(packs: list[StarterPack], say: Say, lead: str) -> Screen:
    own_language_first = sorted(packs, key=lambda pack: pack.language != say.language)
    offers = (
        button(f"{pack.title} · {pack.language.upper()}", AddPack(key=pack.key))
        for pack in own_language_first
    )
    return Screen(say(lead), keyboard(*in_rows(offers, 2)))


async def show_packs(tap: CallbackQuery, bot: Bot, say: Say, packs: list[StarterPack]) -> None:
    await packs_screen(packs, say, "packs").replace(bot, tap)


async def add_pack(
    tap: CallbackQuery,
    callback_data: AddPack,
    bot: Bot,
    reader: Reader,
    say: Say,
    packs: list[StarterPack],
    collector: Collector,
    schedule: Schedule,
) -> None:
    pack = next((pack for pack in packs if pack.key == callback_data.key), None)
    await if_possible(tap.answer(None if pack else say("button-expired")))
    if pack:
        admin = Subscriber(reader.id, is_admin=True)
        await add_outlines(bot, tap.from_user.id, admin, say, collector, schedule, pack.feeds)
