"""Whatever no command or button claimed."""

from aiogram import F, Router
from aiogram.types import CallbackQuery, Message

from bot.context import ReaderContext
from bot.handlers.interests.typed_interests import answer_text
from bot.handlers.interests.views import topics_screen
from bot.ui.callback_data import Dismiss
from bot.ui.screens import Screen
from bot.ui.translator import Translator
from winnow.services.preferences import PreferenceService


def register(router: Router) -> None:
    router.message.register(unknown_command, F.text.regexp(r"/\w"))
    router.message.register(answer_text, F.text.as_("text"))
    router.message.register(on_other_content)
    router.callback_query.register(dismiss, Dismiss.filter())
    router.callback_query.register(unknown_button)


async def on_other_content(
    message: Message, ctx: ReaderContext, preferences: PreferenceService
) -> None:
    if not message.pinned_message:
        await ctx.send(await topics_screen(ctx, preferences, "not-understood"))


async def unknown_command(message: Message, t: Translator) -> None:
    await message.answer(t("unknown-command"))


async def dismiss(_: CallbackQuery, ctx: ReaderContext) -> None:
    await ctx.show(Screen(ctx.t("dismissed")))


async def unknown_button(_: CallbackQuery, ctx: ReaderContext) -> None:
    await ctx.answer_tap(ctx.t("button-expired"))
